package planning_test

import (
	"testing"

	"okstra/prompts"
	"okstra/schemas"
)

func TestEachPromptLeavesRoomForTheTask(t *testing.T) {
	const longest = 6000
	analysis, plan := schemas.For[schemas.Analysis](), schemas.For[schemas.Draft[schemas.Plan]]()
	for duty, schema := range map[string]*schemas.Schema{
		"requirements": analysis, "requirements-report": schemas.For[schemas.Draft[schemas.RequestAnalysis]](),
		"direction": analysis, "direction-report": schemas.For[schemas.Draft[schemas.Comparison]](),
		"experiment": schemas.For[schemas.Trials](), "experiment-report": schemas.For[schemas.Draft[schemas.TrialReading]](),
		"planning": analysis, "critic-plan": analysis, "planning-report": plan, "plan-rewrite": plan,
		"plan-vote": schemas.For[schemas.PlanBallot](),
	} {
		data := struct {
			Round int    `json:"-"`
			Named string `json:"-"`
		}{2, "a direction"}
		text, err := prompts.Prompt{Context: prompts.Context{TaskType: selection}, Duty: duty, Data: data, Schema: schema}.Text()
		if err != nil || len(text) > longest {
			t.Errorf("%s has %d bytes of its own, and the most is %d (%v)", duty, len(text), longest, err)
		}
	}
}
