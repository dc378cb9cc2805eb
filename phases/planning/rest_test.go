package planning

import (
	"strings"
	"testing"

	"okstra/schemas"
)

func TestAVoterReadsEachPartOfThePlanOnce(t *testing.T) {
	p := schemas.Plan{
		Direction: "Refuse it early.", Risks: []string{"Callers see a 400."},
		Files:  []schemas.PlanFile{{Path: "cart.go", Summary: "Guard the division."}},
		Stages: []schemas.Stage{{Number: 1, Steps: []schemas.PlanStep{{Action: "write the guard"}}, Retires: []schemas.Retirement{{File: "old_test.go"}}}},
	}
	items := itemsOf(p)
	for _, onBallot := range [][]schemas.PlanItem{items, items[:1]} {
		texts := []string{restOf(p, onBallot)[0].Text}
		for _, item := range onBallot {
			texts = append(texts, item.Text)
		}
		read := strings.Join(texts, "")
		for _, words := range []string{"Refuse it early.", "Callers see a 400.", "Guard the division.", "write the guard", "old_test.go"} {
			if n := strings.Count(read, words); n != 1 {
				t.Errorf("with %d items on the ballot, %q is there %d times", len(onBallot), words, n)
			}
		}
	}
}
