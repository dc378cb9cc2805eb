package shipping

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestAReplannedStageGoesOnFromItsBranch(t *testing.T) {
	s := approved(t, stage(1))
	s.act(s.writes(gittest.Files{"part1.txt": "wrong\n"}))
	s.implement().Want(1)

	again := stage(1)
	again.ExitContract = "The part is there, and right."
	s.propose(planOf(again, stage(2)))
	planners := s.Calls(schemas.StepAnalyse)
	rig.Contains(t, "the planners' prompt", planners[len(planners)-1].Prompt, "Stage 1 (add part 1) is begun, on branch "+branchOf("stage-1"), "part1.txt")
	s.implement("--approve").Want(0)
	r := body[record](t, s.Show(task))
	rig.Equal(t, "the branch", r.Branch, branchOf("stage-1"))
	rig.Contains(t, "the executor's prompt", s.Calls(schemas.StepExecute)[1].Prompt, `"replanned": true`, `"fix"`)
}

func TestAFlagIsDroppedFromAPlanWithNoDispatch(t *testing.T) {
	wrong := stage(1)
	wrong.Validation = []string{"grep --no-such-flag part part1.txt"}
	s := approved(t, wrong, stage(2, 1))
	s.implement().Want(1)
	paid := len(s.Calls())

	s.EditPlan(task, "s/ --no-such-flag//").Want(0)
	s.Okstra("recheck", task).Want(3, "okstra approve")
	s.Okstra("approve", task).Want(0)
	s.Okstra("recheck", task).Want(0, "Stage 1 (add part 1) passed")
	rig.Equal(t, "dispatches", len(s.Calls()), paid)
	s.EditPlan(task, "s/add part 1/add it/").Want(2, "stage 1 is finished")
}

func TestTheExecutorGetsTheObjectionsSeamsRisksAndRollback(t *testing.T) {
	s := newShop(t)
	s.plan = planOf(stage(1))
	s.plan.Risks = []string{"The disk may be full."}
	s.act(acts{schemas.StepPlanVote: func(c *rig.Call) any {
		var ballot schemas.PlanBallot
		for _, item := range c.Input.Items {
			opinion := schemas.PlanOpinion{ID: item.ID, Verdict: schemas.Agree, Reason: "It holds."}
			if item.ID == "P-Step-1.2" {
				opinion.Verdict, opinion.Reason = schemas.Disagree, "The part needs a line end."
			}
			ballot.Votes = append(ballot.Votes, opinion)
		}
		return ballot
	}})
	s.run(planning, "Add the parts", "--direction", "One file each").Want(3)
	s.implement("--approve").Want(0)
	rig.Contains(t, "the executor's prompt", s.Calls(schemas.StepExecute)[0].Prompt,
		"P-Step-1.2 (GREEN: write the part): The part needs a line end.", `"the files"`, "The disk may be full.", "Revert the commits.")
}
