package console

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func TestTheConsoleAsksWhichStagesAnAnswerIsAboutBeforeItPlansAgain(t *testing.T) {
	d := sit(t)
	d.project.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepReport {
			return schemas.Draft[schemas.Plan]{Summary: "Two stages.", Body: plantest.Plan(2)}
		}
		return planners()(c)
	})
	d.plan()
	d.see(deciding)
	d.press("r", "Request a revision")
	d.Type("Make it smaller.")
	d.press("Enter", "s start implementation-planning")
	paid := len(d.project.Calls())
	d.press("s", "Which stages is your answer to C-001 about?", listening)
	rig.Equal(t, "dispatches before the answer", len(d.project.Calls()), paid)
	d.press("2", "enter send 2")
	d.press("Enter", deciding)
	calls := d.project.Calls(schemas.StepAnalyse)
	rig.Contains(t, "the planners' prompt", calls[len(calls)-1].Prompt, "Only stage 2,")
}
