package gate

import (
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// A Requirement is something that the change must do, with what the workers have for it.
type Requirement struct {
	schemas.Coverage
	Support Support
}

// Support is what the workers, taken together, have for one requirement.
type Support struct {
	// Cited is a place that meets it, and that the lead found as quoted.
	Cited        string `json:"cited,omitempty"`
	NeedsService bool   `json:"needsService,omitempty"`
	// Doubted is set when a worker says that it is unmet, or that it is met by code which is not there.
	Doubted bool `json:"doubted,omitempty"`
}

// A Standing says in words what a requirement's checks gave, and whether it is met.
type Standing struct{ Test, Verdict string }

// Failure returns a requirement that has no evidence as a cause of a verdict.
func (r Requirement) Failure() Failure {
	return Failure{Kind: NoEvidence, Requirement: r.ID, Text: say.F("%s has no evidence: %s", r.ID, r.Statement)}
}

// weighRequirements wants evidence for each: a citation that holds or, if nobody doubts it, its stage's checks having passed.
func (j *Judgement) weighRequirements(e Evidence) {
	for _, r := range e.Requirements {
		checks := e.Checks.Where(func(c Check) bool { return slices.Contains(c.stages(), r.Stage) && !c.Advisory })
		standing := Standing{Test: checks.Tally()}
		switch p := r.Support; {
		case slices.ContainsFunc(j.Failures, func(f Failure) bool { return slices.Contains(f.Stages, r.Stage) }):
			standing.Verdict = "not shown: a check did not pass"
		case p.Cited != "":
			standing.Verdict = say.F("met: %s", p.Cited)
		case p.NeedsService && !p.Doubted:
			standing.Verdict = "needs an outside service"
			j.risk(say.F("%s can be checked only with an outside service: %s", r.ID, r.Statement), "it is not met with that service at hand")
		case slices.ContainsFunc(checks, Check.showsSomething) && e.seen() && !p.Doubted:
			standing.Verdict = "met, by the checks alone"
		default:
			standing.Verdict = "no evidence"
			j.Failures = append(j.Failures, r.Failure())
		}
		j.Standings = append(j.Standings, standing)
	}
}

func (c Check) showsSomething() bool {
	return c.Result == Passed && c.Tests.Outcome != testoutput.NoTests
}

// weighConformance holds an exemption from conformance against the diff, and a script against its requirements.
func (j *Judgement) weighConformance(e Evidence) {
	switch calls := e.Asked.newCalls(); {
	case calls == nil:
	case e.Asked.MayLackConformance:
		j.risk(say.F("no conformance script has tried these new calls against the real thing: %s", say.Join(calls, ", ")), "one of them fails there")
	default:
		first := e.Asked.Unconformed[0]
		j.hit(NotShown, Hit{Signal: Unconformed, File: first.File, Line: first.Line, About: some(e.Asked.newResources())},
			"the stage is exempt from conformance, yet newly uses %s; give it a script with `okstra approve --edit`", strings.Join(calls, ", "))
	}
	for _, c := range e.Checks {
		if c.Result == Passed && len(c.Unreported) > 0 {
			j.warn("conformance `%s` printed no REQ line for %s", c.Command, strings.Join(c.Unreported, ", "))
		}
	}
}

func (d Demand) newCalls() (calls []string) {
	for _, touch := range d.Unconformed {
		calls = append(calls, say.F("%s in %s:%d", touch.Resource, touch.File, touch.Line))
	}
	return calls
}

func (d Demand) newResources() (resources []string) {
	for _, touch := range d.Unconformed {
		resources = append(resources, say.F("%s in %s", touch.Resource, touch.File))
	}
	return resources
}
