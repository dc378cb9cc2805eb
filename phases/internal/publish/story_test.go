package publish

import (
	"slices"
	"testing"

	"okstra/internal/forge"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
)

func TestAPullRequestTellsItsStoryInOrder(t *testing.T) {
	story := Story{
		Symptom: "An empty cart gives a 500.", Cause: "It divides by the count.", Approach: "Return 0 early.",
		Risks: []string{"Callers may rely on the error."}, Waivers: []string{"F-002, by dev: behind a flag"}, Verdict: "Ran 2 commands.",
		Checks: CheckLines(gate.Checks{
			{Kind: gate.Red, Command: "make cart", Result: gate.Passed},
			{Kind: gate.Green, Command: "make cart", Result: gate.Passed},
			{Kind: gate.Validation, Command: "make cart", Result: gate.Passed},
			{Kind: gate.Conformance, Command: "make smoke && echo QA-RESULT: PASS", Result: gate.Passed, Reason: "QA-RESULT: PASS"},
		}),
	}
	const want = "## Problem\n\nAn empty cart gives a 500.\n\n## Cause\n\nIt divides by the count.\n\n## Approach\n\nReturn 0 early.\n\n" +
		"## Risks\n\n- Callers may rely on the error.\n\n## Waived\n\n- F-002, by dev: behind a flag\n\n## Issue\n\nCloses #7\n\n" +
		"## Checks\n\nRan 2 commands.\n\n- `make cart` passed, and fails without the change\n- The plan's conformance check passed"
	if got := fill("", story.parts([]string{"fix: total an empty cart"}, "Closes #7")); got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestTheIssueAndSymptomOfABrief(t *testing.T) {
	for brief, want := range map[string]struct {
		issue   issue
		symptom string
	}{
		"It fails, as #9 does.":                      {issue{}, "It fails, as #9 does."},
		"# Cart\n\nIssue: #12\n\nIt fails.":          {issue{number: "12"}, "It fails."},
		"---\ntitle: Cart\n---\n# Only a title":      {issue{}, "Cart"},
		"# Cart\nIt fails.\n## Notes\nPrivate.":      {issue{}, "It fails."},
		"x\nIssue: https://git.example/o/p/issues/3": {issue{forge.Repository{Owner: "o", Name: "p"}, "3"}, "x"},
	} {
		if got, symptom := issueOf(brief), SymptomOf(run.State{Setup: run.Setup{Brief: brief, Title: "Cart"}}); got != want.issue || symptom != want.symptom {
			t.Errorf("%q has the issue %v and the symptom %q", brief, got, symptom)
		}
	}
}

func TestABranchFromAPattern(t *testing.T) {
	got := []string{
		fromPattern("fix/{issue}-{id}", "shop/cart", "12", ""),
		fromPattern("fix/{issue}-{id}", "shop/cart", "", ""),
		fromPattern("{group}/{id}-{issue}", "shop/cart", "", "stage-2"),
	}
	if want := []string{"fix/12-cart", "fix/cart", "shop/cart-stage-2"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
