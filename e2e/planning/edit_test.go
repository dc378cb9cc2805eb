package planning_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func TestAnEditIsCheckedShownAndNeverLost(t *testing.T) {
	p := team{object: against(step, unrunnable, "alpha", "beta")}.project(t)
	plan(p).Want(3, "C-001")
	before, paid := p.Show().Plan.Digest, len(p.Calls())
	p.EditPlan(task, "").Want(0, "unchanged")

	p.EditPlan(task, `s/return early/return 0/; s/go vet .*/gofmt -w ./`).Want(2, "rewrites files", "plan.edit.yaml")
	rig.Equal(t, "the digest after a refused edit", p.Show().Plan.Digest, before)
	p.EditPlan(task, `s/gofmt -w .*/go vet .\/.../`).Want(0, "Changed "+step+": GREEN: return 0", "votes on P-Step-1.2, ", "meets the objection to "+step)

	report := p.Show()
	rig.Equal(t, "a new digest", report.Plan.Digest != before, true)
	rig.Equal(t, "the edited step", votedStep(t, report).Class, schemas.ItemUnverified)
	rig.Equal(t, "an item that was left alone", report.Plan.Items[0].Class, schemas.ItemAgreed)
	rig.Equal(t, "the question about the step", report.Clarifications[0].Status, schemas.Obsolete)
	rig.Contains(t, "report.md", gittest.At(t, p.RunDir(report)).Read("report.md"), "Edited by", "return 0")
	p.Okstra("approve", task).Want(0, "Your edit:", "return 0")
	p.Okstra("verify", task).Want(0)

	p.EditPlan(task, `s/Revert the fix/Revert it/`).Want(0)
	rig.Equal(t, "approved after another edit", p.Show().Plan.Approved, false)
	rig.Equal(t, "dispatches", len(p.Calls()), paid)
}

func TestAnEditOfTheReportIsKeptAndStopsTheApprovalOnce(t *testing.T) {
	p := team{}.project(t)
	plan(p).Want(3)
	folder := gittest.At(t, p.RunDir(p.Show()))
	mine := folder.Read("report.md") + "Use make.\n"
	folder.Write(gittest.Files{"report.md": mine})
	p.Okstra("approve", task).Want(3, "nothing was approved", "report.edited-", "--edit")
	kept, _ := filepath.Glob(filepath.Join(folder.Dir, "report.edited-*"))
	rig.Equal(t, "the copy", folder.Read(filepath.Base(kept[0])), mine)
	p.Okstra("approve", task).Want(0)
}

func TestObjectionsToASmallPlanAreActedOnWithNoNewAnalysis(t *testing.T) {
	p := team{plan: func(p *schemas.Plan) { *p = plantest.Plan(1) }, rewrite: useMake, object: func(_ *rig.Call, item rig.Item) *schemas.PlanOpinion {
		if item.ID == step && !strings.Contains(item.Text, "make") {
			return &unrunnable
		}
		return nil
	}}.project(t)
	plan(p).Want(3)
	paid := len(p.Calls())
	p.Okstra("approve", task, "--address").Want(3, "plan-verify round=1 items=1")
	rig.Equal(t, "dispatches: the writer and two voters", len(p.Calls())-paid, 3)
	rig.Equal(t, "the gate", p.Show().Plan.Gate, schemas.GatePassed)
	p.Okstra("approve", task, "--address").Want(2, "no planner objects")
	p.Okstra("approve", task).Want(0)
}

func TestPlannersGetRequirementsFromTheBrief(t *testing.T) {
	p := team{}.project(t)
	p.Okstra("run", planning, "Empty carts\n\nDone when:\n- it checks out\n- it is logged", "--task", task, "--direction", "Guard it.").Want(3)
	rig.Contains(t, "the planners' prompt", p.Calls(schemas.StepAnalyse)[0].Prompt, "R-001: it checks out", "R-002: it is logged")
	rig.Contains(t, "the warnings", fmt.Sprint(p.Show().Plan.Warnings), "No step covers R-002")
	rig.Equal(t, "drafts", len(p.Calls(schemas.StepReport)), 1)
}
