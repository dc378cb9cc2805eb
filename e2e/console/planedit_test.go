package console

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func TestAPlanIsEditedAndItsObjectionsAreActedOnByKey(t *testing.T) {
	d := sit(t)
	plan := planners()
	d.project.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepPlanVote || len(c.Input.Items) == 1 {
			return plan(c)
		}
		var ballot schemas.PlanBallot
		for _, item := range c.Input.Items {
			ballot.Votes = append(ballot.Votes, schemas.PlanOpinion{ID: item.ID, Verdict: schemas.Agree, Reason: "It holds."})
		}
		ballot.Votes[0].Verdict, ballot.Votes[0].Reason = schemas.Disagree, "It is too vague."
		return ballot
	})
	d.Start("env", "EDITOR=sed -i.before s/go.vet/make/", rig.Binary, "run", "implementation-planning", rig.Brief, "--task", task, "--direction", "Guard it.")
	d.see(deciding, "e edit", "o fix objections")
	d.press("o", "✓ passed", deciding)
	rig.Equal(t, "analyses", len(d.project.Calls(schemas.StepAnalyse)), 2)
	d.press("e", "You edited this plan", "p opens it")
	d.press("p", "Changed P-Val-1", deciding)
	d.press("a", "Your edit:", "y approve")
	d.press("y", "The plan is approved.")
	d.quit(0)
}
