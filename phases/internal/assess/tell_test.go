package assess

import (
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

func TestWhatAPullRequestIsTold(t *testing.T) {
	cited := []schemas.Evidence{{Citation: schemas.Citation{Path: "cart.go", Line: 4}, Check: schemas.CheckOK}}
	mutant := gate.Trial{Mutant: "cart.go:4 0 -> 1", Fate: gate.Survived}
	a := Assessment{Evidence: gate.Evidence{Probe: &gate.Probe{Trials: []gate.Trial{mutant}}}, Findings: []schemas.Finding{
		{Title: "Upheld", Severity: schemas.Minor, Class: schemas.FullConsensus, Evidence: cited},
		{Title: "Voted minor", Severity: schemas.Minor, RaisedAs: schemas.Major, Class: schemas.FullConsensus},
		{Title: "Not voted on", Severity: schemas.Minor},
		{Title: "Older", Severity: schemas.Major, Class: schemas.FullConsensus, Weight: schemas.WeightNone, Relevance: schemas.NotFromThisChange},
		{Title: "Voted down", Severity: schemas.Minor, Class: schemas.WorkerUnique},
		{Title: "Waived", Severity: schemas.Major, Class: schemas.FullConsensus, Waiver: &schemas.Waiver{}},
	}}
	a.SetAside, a.Warnings = []string{"F-005 Voted down"}, []string{mutant.String(), "a test is flaky", "set aside: F-005 Voted down"}
	got := strings.Join(append(a.Standing(run.State{}), a.CheckNotes()...), "; ")
	if want := "Upheld (minor, cart.go:4); Voted minor (minor); Not voted on (minor, unconfirmed); Older (major, not from this change); a test is flaky"; got != want {
		t.Errorf("got %q", got)
	}
}
