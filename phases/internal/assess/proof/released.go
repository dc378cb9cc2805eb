package proof

import (
	"slices"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
)

// Releases broke the changed code and then tried mutants, each in a step of its own. This file reads those as a probe with the same verdict.

type sight struct {
	Result  string `json:"result"`
	Command string `json:"command,omitempty"`
	Cause   string `json:"cause,omitempty"`
}

var (
	sightStep = run.Step[sight]{Key: "sight"}
	trialStep = run.Step[gate.Trial]{Key: "mutant"}
)

// readReleased gives e the probe that a release's steps come to. It gives none if one is missing, or the run is no release's.
func readReleased(s run.State, name string, e *gate.Evidence) error {
	if e.Asked.Probed {
		return nil
	}
	asked, err := run.Step[struct{ Mutants, Spares []string }]{Key: askedStep.Key}.For(name).Result(s)
	if err != nil {
		return err
	}
	saw, err := sightStep.For(name).Optional(s)
	if err != nil || saw == nil && len(e.Asked.Break) > 0 {
		return err
	}
	p := gate.Probe{Bearing: gate.Untold}
	if saw != nil && saw.Result != "seen" {
		e.Probe = &gate.Probe{Bearing: gate.Blind, About: e.Asked.Break, Cause: saw.Cause}
		return nil
	} else if saw != nil {
		p.Trials = []gate.Trial{{Kind: gate.Broken, Mutant: gate.Some(e.Asked.Break), Fate: gate.Caught}}
	}
	for i, id := range slices.Concat(asked.Mutants, asked.Spares) {
		switch trial, lost := trialStep.For(name).For(text.Digest(id)).Result(s); {
		case lost != nil && i < len(asked.Mutants):
			return nil
		case lost == nil && i >= len(asked.Mutants):
			trial.Kind = gate.Emptied
			fallthrough
		case lost == nil:
			p.Trials = append(p.Trials, trial)
		}
	}
	red := e.Checks.Where(func(c gate.Check) bool { return c.Kind == gate.Red })
	unbuilt := red.Where(func(c gate.Check) bool {
		return c.Tests.Outcome == testoutput.NotBuilt || c.Tests.Outcome == testoutput.NoTests
	})
	if len(red) > 0 {
		p.Old, p.Bearing = gate.Caught, gate.Shown
	}
	switch survivors := p.With(gate.Mutated, gate.Survived); {
	case len(p.With(gate.Mutated, gate.Caught))+len(p.With(gate.Emptied, gate.Caught)) > 0:
	case len(survivors) > 0:
		p.Bearing, p.About, e.Asked.Unplanned = gate.Missed, list.Map(survivors, func(t gate.Trial) string { return t.Mutant }), false
	case len(unbuilt) > 0 && e.Asked.Mutation == gate.MutationOff:
		p.Bearing = gate.Unproved
	case len(unbuilt) > 0:
		p.Bearing, p.About = gate.Unbuilt, []string{unbuilt[0].Command}
	}
	e.Probe = &p
	return nil
}
