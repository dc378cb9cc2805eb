// Package lead is the lead: the code that takes one task through one task type.
//
// A run has seven phases: intake, prompts, team, dispatch, collect and vote,
// report, persist. The lead does the first and the last itself; the task type's
// Conduct does those between, as straight-line code built from this package's steps.
//
// Every step has a key, and is journaled before anything acts on it. To resume a
// run is to conduct it again from the top: a step that is in the journal returns
// its recorded result, and the first that is not goes on for real.
package lead

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/projects"
	"okstra/phases/internal/audit"
	"okstra/phases/internal/budget"
	"okstra/phases/internal/runner"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// A TaskType is one kind of run.
type TaskType struct {
	run.Profile
	// Identify, if set, comes before all else. It may fill in the task and the brief of a request, which is all that the admission has yet.
	Identify func(context.Context, *Admission) error
	// Admit, if set, is the gate before a run: it refuses one that lacks something, and may fill in options.
	Admit func(context.Context, *Admission) error
	// Claims says that each run claims a part of the task for itself, so that several may be live at once.
	Claims bool
	// Conduct does the type's work. A [run.Refusal] that is [schemas.Blocked] ends the run with a report that says so.
	Conduct func(context.Context, *Lead) error
	// Conclude says what a conducted run comes to. It is pure, and is asked again after each later answer.
	Conclude func(run.State) run.Outcome
	// Publish, if set, writes what follows from a run outside its own folder. It is called each time before the run is concluded.
	Publish func(*store.Store, run.State) error
	// Answers lists the schemas of the answers that are the type's own, each as [schemas.For] its type.
	Answers []func() *schemas.Schema
	// Steps lists the type's own steps and products, and Choices the options of its own questions that are the same in every run.
	// With Answers they are what its workflow's number stands for.
	Steps   []run.AnyStep
	Choices []schemas.Choice
	// Edit, if set, checks the operator's edit of the run's plan, and returns the open questions that it makes obsolete.
	Edit func(run.State, run.History, schemas.Plan) (obsolete []string, err error)
	// Extra, if set, bounds the dispatches that the type adds to the usual ones.
	Extra func(analysers int) (fewest, most int)
	// Spared, if set, counts those of the fewest dispatches that a lean run can do without.
	Spared func(analysers, votes int) int
}

// MustProfile reads a task type's embedded profile.yaml.
func MustProfile(source string) run.Profile {
	var profile run.Profile
	decoder := yaml.NewDecoder(strings.NewReader(source))
	decoder.KnownFields(true)
	if err := decoder.Decode(&profile); err != nil {
		panic(fmt.Sprintf("lead: bad profile: %v", err))
	}
	return profile
}

// Number is that of the type's workflow.
func (t TaskType) Number() int { return max(t.Workflow, run.FirstWorkflow) }

// AllSteps lists the steps that a run of the type may take: those that the lead takes for any type, then its own.
func (t TaskType) AllSteps() []run.AnyStep {
	return append([]run.AnyStep{snapshotStep, guardStep, ScratchStep, audit.Step, tallyStep, criticRoundStep, blockedStep}, t.Steps...)
}

// AllChoices lists the fixed options that a run of the type may offer.
func (t TaskType) AllChoices() []schemas.Choice {
	return slices.Concat([]schemas.Choice{findingHolds, findingFails, runner.Allow, runner.Decline}, budget.Choices(), supervisor.Choices(), t.Choices)
}

// Duty names the prompt that a role gets.
func (t TaskType) Duty(role run.Role) string {
	seat, _ := t.Seat(role)
	return seat.Duty
}

// An Admission is a request on its way to becoming a run, as its task type sees it.
type Admission struct {
	// Home is the task's own project. Store and Config are of the one that the run works in; see [Admission.Enter].
	Home   projects.Project
	Store  *store.Store
	Config config.Config
	// Folder is where in the project the operator started, and empty at its root.
	Folder  string
	Request run.Request
	Brief   brief.Brief
	History run.History
	// Identified is what the type's Identify leaves for its Admit.
	Identified any
	// DryRun forbids any effect.
	DryRun bool
	// DiffBytes is for a dry run's estimate. A type that knows by now what change its workers will read sets its size.
	DiffBytes int
	// Send gives a command to another run of the task.
	Send func(context.Context, run.Ref, run.Command) error
}

// Enter has the run work in one of the config's projects, or for "" in the task's own, and returns the store as the run will see it.
// Config then has that project's commands.
func (a *Admission) Enter(ctx context.Context, project string) (*store.Store, error) {
	entered, err := a.Home.Enter(ctx, project, a.History...)
	if err == nil {
		a.Store, a.Config = entered.Store, entered.Config
	}
	return a.Store, err
}
