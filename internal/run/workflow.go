package run

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// FirstWorkflow is the workflow of a stored run that names none.
const FirstWorkflow = 1

// What a run holds on to, and what an upgrade or the operator changes about it.
type (
	// PromptsFrozen pins the run's copies of its prompt templates.
	PromptsFrozen struct {
		Contracts []Contract `json:"contracts"`
	}
	// CommandsFrozen pins the config's commands. Dropped are the steps that were taken with others, and are to be taken again.
	CommandsFrozen struct {
		QA      []FrozenCommand `json:"qa,omitempty"`
		Setup   FrozenCommand   `json:"setup,omitzero"`
		Dropped []string        `json:"dropped,omitempty"`
	}
	// CarriedOver takes an unfinished run into a later workflow of its type. It keeps all but the results of the Dropped steps.
	CarriedOver struct {
		Workflow int      `json:"workflow"`
		Build    string   `json:"build"`
		Phases   []Phase  `json:"phases"`
		Dropped  []string `json:"dropped"`
	}
)

// A Contract is one of the prompt templates that a task type needs.
type Contract struct {
	Path          string `json:"path"`
	SchemaVersion int    `json:"schemaVersion"`
	SHA256        string `json:"sha256"`
}

// A FrozenCommand is a command of the config as a run began with it.
type FrozenCommand struct {
	Name    string `json:"name,omitempty"`
	Command string `json:"command"`
	// Redacted marks one that spells out a secret, and so cannot be run as stored.
	Redacted bool `json:"redacted,omitempty"`
}

// Settings are what can change about a run when it is resumed. What they leave empty stays as it is.
type Settings struct {
	Backend  string        `json:"backend,omitempty"`
	Teardown Teardown      `json:"teardown,omitempty"`
	Timeout  time.Duration `json:"timeout,omitempty"`
	Patience time.Duration `json:"patience,omitempty"`
	Budget   string        `json:"budget,omitempty"`
	// RunChecks lets okstra run the checks that workers write without showing them first.
	RunChecks bool `json:"runChecks,omitempty"`
	// ByHost, Queued and SharedBudget are those of [Request].
	ByHost       bool   `json:"byHost,omitempty"`
	Queued       bool   `json:"queued,omitempty"`
	SharedBudget string `json:"sharedBudget,omitempty"`
	// Refreeze replaces the run's copies of its prompts by this okstra's.
	Refreeze bool `json:"refreeze,omitempty"`
}

// Over returns r with the settings in place of its own.
func (s Settings) Over(r Request) Request {
	r.Backend, r.Teardown, r.Budget = cmp.Or(s.Backend, r.Backend), cmp.Or(s.Teardown, r.Teardown), cmp.Or(s.Budget, r.Budget)
	r.Timeout, r.Patience = cmp.Or(s.Timeout, r.Timeout), cmp.Or(s.Patience, r.Patience)
	r.RunChecks, r.ByHost = r.RunChecks || s.RunChecks, r.ByHost || s.ByHost
	r.Queued, r.SharedBudget = r.Queued || s.Queued, cmp.Or(s.SharedBudget, r.SharedBudget)
	return r
}

func (e PromptsFrozen) apply(s *State, _ Record) { s.Contracts = e.Contracts }
func (e CommandsFrozen) apply(s *State, _ Record) {
	s.Commands = &e
	s.drop(e.Dropped)
}

func (e CarriedOver) apply(s *State, _ Record) {
	s.Workflow, s.Build, s.Phases = e.Workflow, e.Build, e.Phases
	s.drop(e.Dropped)
}

func (s *State) drop(keys []string) {
	s.keys = maps.Clone(s.keys)
	for _, key := range keys {
		delete(s.keys, key)
	}
}

// KeysOf returns the keys under which the run has taken those steps.
func (s State) KeysOf(steps []AnyStep) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(s.keys)), func(key string) bool {
		_, listed := SpecOf(steps, key)
		return !listed || s.keys[key] == nil
	})
}

// Outdated returns the keys of the run's steps whose results mean nothing to a workflow that has steps.
func (s State) Outdated(steps []AnyStep) []string {
	var outdated []string
	for _, key := range slices.Sorted(maps.Keys(s.keys)) {
		if spec, listed := SpecOf(steps, key); s.keys[key] != nil && (!listed || spec.Since > s.Workflow) {
			outdated = append(outdated, key)
		}
	}
	return outdated
}

// SpecOf returns the one of steps that has key, or of which it is a [Step.For].
func SpecOf(steps []AnyStep, key string) (closest StepSpec, listed bool) {
	for _, step := range steps {
		if spec := step.Spec(); strings.HasPrefix(key+"/", spec.Key+"/") && len(spec.Key) > len(closest.Key) {
			closest, listed = spec, true
		}
	}
	return closest, listed
}
