package shipping

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func TestLaterStagesAreShownEachAcceptedRiskWithTheVotesAgainstIt(t *testing.T) {
	s := newShop(t)
	s.plan = planOf(stage(1), stage(2))
	s.act(acts{schemas.StepPlanVote: func(c *rig.Call) any {
		var ballot schemas.PlanBallot
		for _, item := range c.Input.Items {
			opinion := schemas.PlanOpinion{ID: item.ID, Verdict: schemas.Agree, Reason: "It holds."}
			if item.ID == "P-Step-1.2" {
				opinion.Verdict, opinion.Fixability, opinion.Reason = schemas.Disagree, schemas.NeedsUserInput, "Nobody owns the part."
			}
			ballot.Votes = append(ballot.Votes, opinion)
		}
		return ballot
	}})
	s.run(planning, "Add the parts", "--direction", "One file each").Want(3)
	s.Okstra("answer", task, "C-001", "--as", "accept-risk", "I do.").Want(0)
	s.implement("--approve", "--stage", "2").Want(0)
	rig.Contains(t, "the executor's prompt", s.Calls(schemas.StepExecute)[0].Prompt, `"acceptedRisks"`, "P-Step-1.2", "Nobody owns the part.")
}
