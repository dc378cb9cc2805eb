package console

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

const revision = "Split it into two stages."

// planners take a request to a plan of one stage, or of two once they are asked for that.
func planners(questions ...schemas.Question) func(*rig.Call) any {
	return func(c *rig.Call) any {
		switch c.Step {
		case schemas.StepVote, schemas.StepPlanVote:
			return c.AgreeAll()
		case schemas.StepReport:
			return draft(c, questions)
		default:
			return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", "The way of "+c.Worker)}}
		}
	}
}

func draft(c *rig.Call, questions []schemas.Question) schemas.Draft[any] {
	d := schemas.Draft[any]{Summary: "It can be done.", Questions: questions}
	switch c.Input.TaskType {
	case "requirements-discovery":
		d.Next.Phase = "implementation-option-selection"
		d.Body = schemas.RequestAnalysis{Kind: schemas.RequestBug, Requirements: []schemas.StatedRequirement{
			{ID: "R-001", Statement: "An empty cart checks out.", Source: "the brief", Findings: []string{"F-001"}},
		}}
	case "implementation-option-selection":
		var comparison schemas.Comparison
		for i, f := range c.Input.Findings {
			comparison.Candidates = append(comparison.Candidates, schemas.Assessment{
				Finding: f.ID, Covers: []string{"R-001"}, Benefit: "It is small.", Cost: "It is one more branch.",
				Scores: schemas.Scores{Correctness: 5 - i, Fit: 3, Simplicity: 3, Testability: 3, Reversibility: 3},
			})
		}
		d.Body, d.Next.Phase = comparison, "implementation-planning"
	default:
		if d.Body = plantest.Plan(1); strings.Contains(c.Prompt, revision) {
			d.Body = plantest.Plan(2)
		}
	}
	return d
}

func (d *desk) plan() {
	d.t.Helper()
	d.okstra("run", "implementation-planning", rig.Brief, "--task", task, "--direction", "Guard the division.")
}

func TestFromARequestToAnApprovedPlan(t *testing.T) {
	d := sit(t)
	d.project.Script(planners())
	d.okstra()
	d.see("No tasks yet.")
	d.request("Empty carts should just work", "requirements-discovery", task)
	d.see("s start implementation-option-selection")

	d.press("s", "Pick a direction", "It is small.", "It is one more branch.", listening)
	d.press("2", "› 2 D-002")
	d.press("Enter", "s start implementation-planning")

	d.press("s", "Plan · "+task, "1 stage,", deciding)
	d.press("r", "Request a revision")
	d.Type(revision)
	d.press("Enter", "The plan is sent back", "s start implementation-planning")
	d.press("s", "2 stages,", deciding)
	d.press("Left", "[Changes]")
	d.press("a", "Approve this plan?", "$ go test -run Part1", "$ go test -run Part2", "$ go test ./...", "y approve")
	d.press("y", "The plan is approved.", "s start implementation ·")
	d.quit(0)

	report := d.project.Show()
	rig.Equal(t, "approved", report.Plan.Approved, true)
	rig.Equal(t, "stages", len(report.Plan.Plan.Stages), 2)
	calls := d.project.Calls(schemas.StepAnalyse)
	rig.Contains(t, "the planners' prompt", calls[len(calls)-1].Prompt, "Empty carts should just work", "The way of beta", revision)
}

func TestAnOpenQuestionBarsApproval(t *testing.T) {
	d := sit(t)
	d.project.Script(planners(schemas.Question{Statement: "May the API change?", Options: []string{"Yes", "No"}, Recommended: "Yes", Blocks: schemas.BlocksApproval}))
	d.plan()
	d.see("May the API change?", "blocks approval", listening)
	d.press("C-s", "awaiting-input", "p plan")
	d.press("p", deciding)
	d.press("a", "cannot be approved yet", "enter answer C-001")
	d.Keys("y")
	d.press("Enter", "May the API change?", listening)
	rig.Equal(t, "approved with the question open", d.project.Show().Plan.Approved, false)
	d.press("Enter", deciding)
	d.press("a", "y approve")
	d.press("y", "The plan is approved.")
	d.quit(0)
}

func TestNoStrayKeyOrPasteApproves(t *testing.T) {
	d := sit(t)
	d.project.Script(planners())
	d.plan()
	d.see(deciding)
	d.Paste("ay\ny")
	d.Keys("y", "Enter", "Space", "2")
	d.see("[Stages]")
	d.Type("ay") // as in "okay", typed at the wrong window
	d.see("Approve this plan?", "y approve")
	d.Paste("y")
	d.Keys("Enter", "Space")
	d.press("Escape", deciding)
	d.press("Escape", "q quit")
	d.quit(3)
	rig.Equal(t, "approved", d.project.Show().Plan.Approved, false)
}

func TestApprovalWaitsForTheEndOfALongListOfCommands(t *testing.T) {
	d := sit(t)
	d.project.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepReport {
			return planners()(c)
		}
		plan := plantest.Plan(1)
		for i := range 30 {
			plan.Validation = append(plan.Validation, "go vet ./"+strings.Repeat("x", i+1))
		}
		plan.Validation = append(plan.Validation, "sh last.sh")
		return schemas.Draft[schemas.Plan]{Summary: "It can be done.", Body: plan}
	})
	d.plan()
	d.see(deciding)
	d.press("a", "Approve this plan?", "read to the end first")
	d.Keys("y")
	d.press("End", "$ sh last.sh", "y approve")
	rig.Equal(t, "approved unread", d.project.Show().Plan.Approved, false)
	d.press("y", "The plan is approved.")
	d.quit(0)
}
