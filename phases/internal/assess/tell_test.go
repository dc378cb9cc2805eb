package assess

import (
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

func TestWhatAPullRequestIsTold(t *testing.T) {
	cited := []schemas.Evidence{{Citation: schemas.Citation{Path: "cart.go", Line: 4}, Check: schemas.CheckOK}}
	a := Assessment{Findings: []schemas.Finding{
		{Title: "Upheld", Severity: schemas.Minor, Class: schemas.FullConsensus, Evidence: cited},
		{Title: "Voted minor", Severity: schemas.Minor, RaisedAs: schemas.Major, Class: schemas.FullConsensus},
		{Title: "Not voted on", Severity: schemas.Minor},
		{Title: "Older", Severity: schemas.Major, Class: schemas.FullConsensus, Weight: schemas.WeightNone, Relevance: schemas.NotFromThisChange},
		{Title: "Voted down", Severity: schemas.Minor, Class: schemas.WorkerUnique},
		{Title: "Waived", Severity: schemas.Major, Class: schemas.FullConsensus, Waiver: &schemas.Waiver{}},
	}}
	got := strings.Join(a.Standing(run.State{}), "; ")
	if want := "Upheld (minor, cart.go:4); Voted minor (minor); Not voted on (minor, unconfirmed); Older (major, not from this change)"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestAReviewerReadsNoLogOfTestsThatPass(t *testing.T) {
	a := Assessment{Evidence: gate.Evidence{Checks: gate.Checks{
		{Command: "make test", Result: gate.Passed, Output: "all is well"},
		{Command: "make new", Result: gate.Passed, ExitCode: 1, Output: "fails on the old code"},
		{Command: "make red", Result: gate.Passed, ExitCode: 1, Output: "ok 1 an old test", Failing: []testoutput.Test{{Said: "got 3, want 4"}}},
		{Command: "make lint", Result: gate.Failed, ExitCode: 2, Output: "unused"},
		{Command: "sh qa.sh", Kind: gate.Conformance, Result: gate.Passed, Output: "QA-RESULT: PASS"},
	}}}
	told := a.attachment().Text
	for words, want := range map[string]bool{
		"make test": true, "all is well": false, "fails on the old code": true, "an old test": false, "got 3, want 4": true, "unused": true, "QA-RESULT": true,
	} {
		if strings.Contains(told, words) != want {
			t.Errorf("%q is there: %v, in\n%s", words, !want, told)
		}
	}
}
