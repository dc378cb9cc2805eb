package planning

import (
	"strings"
	"testing"

	"okstra/internal/list"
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

func TestARequirementOnTheBallotPointsToWhatTheVoterHas(t *testing.T) {
	p := schemas.Plan{
		Stages:       []schemas.Stage{{Number: 2, Steps: []schemas.PlanStep{{Action: "write the guard"}}}},
		Requirements: []schemas.Coverage{{ID: "R-001", Statement: "It refuses zero.", Stage: 2, Step: 1, Status: schemas.Covered}},
	}
	item, _ := list.Find(itemsOf(p), func(item schemas.PlanItem) bool { return item.ID == "P-Req-1" })
	for stated, want := range map[string]string{
		"It refuses zero.":  "R-001\nCovered in stage 2 by: P-Step-2.1",
		"It refuses below.": "R-001: It refuses zero.\nCovered in stage 2 by: P-Step-2.1",
	} {
		in := inputs{Requirements: []schemas.StatedRequirement{{ID: "R-001", Statement: stated}}}
		if got := in.forBallot(p, item).Text; got != want {
			t.Errorf("with %q attached: %q", stated, got)
		}
	}
}

func TestCommandsOnTheBallotStandApart(t *testing.T) {
	p := schemas.Plan{Stages: []schemas.Stage{{Number: 1, Pre: []string{"go test ."}, Validation: []string{"make a", "make b"}}}}
	read := strings.Join(list.Map(itemsOf(p), func(item schemas.PlanItem) string { return inputs{}.forBallot(p, item).Text }), "\n")
	for _, want := range []string{"this passes: `go test .`.", "Validated by: `make a`; `make b`"} {
		if !strings.Contains(read, want) {
			t.Errorf("no %q in:\n%s", want, read)
		}
	}
}
