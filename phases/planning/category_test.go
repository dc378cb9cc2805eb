package planning

import (
	"testing"

	"okstra/schemas"
)

func TestAMismatchOrAnUncoveredRequirementIsCorrectnessCriticalAndOtherDissentIsNot(t *testing.T) {
	for kind, want := range map[schemas.ObjectionKind]schemas.Category{
		schemas.ObjectionContradiction: schemas.CorrectnessCritical, schemas.ObjectionUncovered: schemas.CorrectnessCritical,
		schemas.ObjectionUnobservable: schemas.NoncriticalDissent,
	} {
		item := schemas.PlanItem{Votes: []schemas.PlanVote{{Worker: "a", PlanOpinion: schemas.PlanOpinion{Verdict: schemas.Disagree, Kind: kind, Reason: "No."}}}}
		if got := disputeQuestion(item).Category; got != want {
			t.Errorf("%s: got %s, want %s", kind, got, want)
		}
	}
	if got := coverageQuestion(schemas.Coverage{}).Category; got != schemas.CorrectnessCritical {
		t.Errorf("a gap is %s", got)
	}
}
