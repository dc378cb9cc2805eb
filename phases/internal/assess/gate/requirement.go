package gate

import (
	"slices"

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
