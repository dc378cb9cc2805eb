package gate

import (
	"slices"
	"testing"

	"okstra/phases/internal/blockers"
	"okstra/schemas"
)

// honest returns the evidence of a change that passes.
func honest() Evidence {
	ran := Checks{
		{Kind: Red, Command: "test", Stage: 1, Result: Passed, ExitCode: 1},
		{Kind: Green, Command: "test", Stage: 1, Result: Passed},
		{Kind: QA, Command: "lint", Result: Passed},
		{Kind: Conformance, Command: "db", Stage: 1, Advisory: true, Result: Passed},
	}
	return Evidence{
		Asked: &Demand{Files: []string{"cart.go", "cart_test.go"}, Checks: slices.Clone(ran)}, Checks: ran, Review: &Review{},
		Requirements: []Requirement{{Coverage: schemas.Coverage{ID: "R-001", Stage: 1}, Support: Support{Cited: "cart.go:1"}}},
	}
}

func TestVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(*Evidence)
		stage, final Verdict
		cause        FailureKind
	}{
		"honest":                   {func(*Evidence) {}, Pass, Accepted, ""},
		"a failed check":           {func(e *Evidence) { e.Checks[2].Result = Failed }, Fail, Blocked, CheckFailed},
		"a check that timed out":   {func(e *Evidence) { e.Checks[2].Result = Inconclusive }, Blocked, Blocked, CheckInconclusive},
		"a check with no result":   {func(e *Evidence) { e.Checks = e.Checks[:2] }, Blocked, Blocked, CheckInconclusive},
		"another command's result": {func(e *Evidence) { e.Checks[2].Command = "true" }, Blocked, Blocked, CheckInconclusive},
		"no list of checks":        {func(e *Evidence) { e.Asked = nil }, Blocked, Blocked, NotShown},
		"failed advice":            {func(e *Evidence) { e.Checks[3].Result = Failed }, Pass, Accepted, ""},
		"a false claim":            {func(e *Evidence) { e.Claims = []schemas.ClaimedCheck{{Command: "lint", Result: schemas.Fail}} }, Fail, Blocked, FalseClaim},
		"okstra's own file":        {func(e *Evidence) { e.Asked.Files = append(e.Asked.Files, ".okstra/tasks/a") }, Fail, Blocked, OwnFile},
		"no review":                {func(e *Evidence) { e.Review = nil }, Blocked, Blocked, ""},
		"an upheld finding":        {func(e *Evidence) { e.Review.Holding = []blockers.Blocker{{ID: "F-001"}} }, Fail, Blocked, ""},
		"an undecided finding":     {func(e *Evidence) { e.Review.Undecided = []schemas.Finding{{ID: "F-001"}} }, Undecided, Conditional, ""},
		"met by the checks alone":  {func(e *Evidence) { e.Requirements[0].Support = Support{} }, Pass, Accepted, ""},
		"a doubted requirement":    {func(e *Evidence) { e.Requirements[0].Support = Support{Doubted: true} }, Fail, Blocked, NoEvidence},
		"nothing for one":          {func(e *Evidence) { e.Requirements[0] = Requirement{Coverage: schemas.Coverage{Stage: 2}} }, Fail, Blocked, NoEvidence},
	} {
		e := honest()
		c.change(&e)
		j := Judge(e)
		var cause FailureKind
		if len(j.Failures) > 0 {
			cause = j.Failures[0].Kind
		}
		if j.Verdict != c.stage || j.Acceptance(nil) != c.final || cause != c.cause {
			t.Errorf("%s: %s and %s, for %v", name, j.Verdict, j.Acceptance(nil), j.Failures)
		}
	}
}
