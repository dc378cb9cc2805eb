package config

import (
	"slices"
	"strconv"
	"strings"
)

// Mutation says how the mutation gate judges. Left out, it is on.
type Mutation string

// The values of the mutation key.
const (
	MutationOn     Mutation = "on"
	MutationStrict Mutation = "strict" // every survivor is a hit
	MutationOff    Mutation = "off"
)

func mutation(v value) (Mutation, error) {
	if on, err := boolean(v); err == nil { // tools that rewrite YAML turn on and off into true and false
		if on {
			return MutationOn, nil
		}
		return MutationOff, nil
	}
	word, err := oneOf("on", "strict", "off")(v)
	return Mutation(word), err
}

// Style is the architecture that a project keeps to.
type Style string

// The values of architecture.style.
const (
	Hexagonal Style = "hexagonal"
	Layered   Style = "layered"
)

// Architecture binds planners and verifiers.
type Architecture struct{ Style Style }

func (a *Architecture) keys() keys {
	return keys{"style": into(&a.Style, func(v value) (Style, error) {
		word, err := oneOf("hexagonal", "layered")(v)
		return Style(word), err
	})}
}

// VerifiesPlans reports whether the planners vote on a plan.
func (c Config) VerifiesPlans() bool { return c.PlanVerification == nil || *c.PlanVerification }

// Vote holds the switches of the vote on findings.
type Vote struct {
	// Rounds is nil when left out, and 0 for no vote.
	Rounds *int
	Mode   VoteMode
}

// VoteMode says whether voters read the sources again.
type VoteMode string

// The values of vote.mode.
const (
	Lightweight    VoteMode = "lightweight"
	FullReanalysis VoteMode = "full-reanalysis"
)

// RoundsFor returns the most rounds for a task type that by itself has usual. One that does not vote never does.
func (vote Vote) RoundsFor(usual int) int {
	if vote.Rounds == nil || usual == 0 {
		return usual
	}
	return *vote.Rounds
}

func (vote *Vote) keys() keys {
	return keys{"rounds": into(&vote.Rounds, rounds), "mode": into(&vote.Mode, func(v value) (VoteMode, error) {
		word, err := oneOf(string(Lightweight), string(FullReanalysis))(v)
		return VoteMode(word), err
	})}
}

func rounds(v value) (*int, error) {
	if on, err := boolean(v); err == nil && !on {
		return new(0), nil
	}
	word, err := oneOf("off", "0", "1", "2", "3", "4", "5")(v)
	if word == "" {
		return nil, err
	}
	n, _ := strconv.Atoi(word) // off is 0
	return &n, err
}

// A Worker is what provider[@effort][:model] says. The effort comes first because a model's name may hold any sign.
type Worker struct{ Provider, Effort, Model string }

// ParseWorker splits a worker's spec, and checks nothing.
func ParseWorker(spec string) Worker {
	head, model, _ := strings.Cut(strings.TrimSpace(spec), ":")
	name, effort, _ := strings.Cut(head, "@")
	return Worker{Provider: name, Effort: strings.ToLower(effort), Model: model}
}

func (w Worker) String() string {
	spec := w.Provider
	if w.Effort != "" {
		spec += "@" + w.Effort
	}
	if w.Model != "" {
		spec += ":" + w.Model
	}
	return spec
}

// IsEffort reports whether word has the form of a reasoning effort.
func IsEffort(word string) bool {
	return word != "" && word[0] != '-' && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789-_") == ""
}

// Models lists those that the config names for a provider.
func (c Config) Models(provider string) (names []string) {
	own := Worker{Provider: provider, Model: c.Providers[provider].Model}
	for _, spec := range append([]string{own.String(), c.Writer, c.Critic, c.Executor}, c.Workers...) {
		if w := ParseWorker(spec); w.Provider == provider && w.Model != "" && !slices.Contains(names, w.Model) {
			names = append(names, w.Model)
		}
	}
	return names
}

// numberOf reads how many of something may go on at once.
func numberOf(what string) func(value) (int, error) {
	return func(v value) (int, error) {
		word, err := v.word()
		if err != nil || word == "" {
			return 0, err
		}
		const most = 256
		n, err := strconv.Atoi(word)
		if err != nil || n < 1 || n > most {
			return 0, v.errorf("%q is not a number of %s; give one from 1 to %d", word, what, most)
		}
		return n, nil
	}
}
