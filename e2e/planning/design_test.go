package planning_test

import (
	"fmt"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func callsPartner(p *schemas.Plan) {
	*p = plantest.Plan(1)
	p.Stages[0].Steps[1].Action = "GREEN: call the partner API"
}

func TestASurfaceGetsADesignThatIsVotedOnAndRewrittenApart(t *testing.T) {
	const row = "P-Prep-S1-external-interface"
	m := team{plan: callsPartner, object: func(c *rig.Call, item rig.Item) *schemas.PlanOpinion {
		if item.ID == row && c.Input.Round == 1 {
			return &unrunnable
		}
		return nil
	}}
	p := m.project(t)
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepReport || !strings.Contains(string(c.RawInput), `"surfaces":[{"stage":1`) {
			return m.answer(c)
		}
		proposal := map[bool]string{false: "any fields", true: "id and sum"}[strings.Contains(c.Prompt, "It names the wrong thing.")]
		return schemas.Design{
			Surfaces: []schemas.SurfaceRow{{Stage: 1, Kind: schemas.SurfaceExternal, Evidence: "partner API", Handling: schemas.PrepItem, Inputs: []string{"DI-1"}}},
			Inputs: []schemas.PreparedInput{{
				ID: "DI-1", Kind: schemas.SurfaceExternal, Stages: []int{1}, Facts: []schemas.Citation{{Path: "partner.go", Line: 1, Quote: "package partner"}},
				DesignInput: schemas.DesignInput{Need: "the fields", Proposal: proposal, Status: schemas.InputProvisional},
			}},
		}
	})
	plan(p).Want(3, "plan-verify round=2 items=1")
	record := p.Show().Plan
	rig.Equal(t, "the writer's dispatches: a plan and two designs", len(p.Calls(schemas.StepReport)), 3)
	rig.Equal(t, "the proposal", record.Plan.Design.Inputs[0].Proposal, "id and sum")
	rig.Equal(t, "the digest covers the design", record.Digest, record.Plan.Digest())
	rig.Equal(t, "the gate", record.Gate, schemas.GatePassed)
	rig.Contains(t, "the items", fmt.Sprint(record.Items), row, "P-Var-0")
	p.Okstra("approve", task).Want(0, "DI-1 has no real sample", "partner.go:1, which was not found")
	p.Okstra("verify", task).Want(0)
}

func TestAWriterThatKnowsNoDesignLeavesAWarningAndTheVoteCanBeSwitchedOff(t *testing.T) {
	p := team{plan: callsPartner}.project(t)
	plan(p, "--no-plan-verification").Want(3)
	rig.Equal(t, "plan votes", len(p.Calls(schemas.StepPlanVote)), 0)
	p.Okstra("approve", task).Want(0, "the design surface external-interface", "The vote was switched off")
}

func TestANarrowReplanNarrowsThePlannersWorkAndPlainModeSaysWhenItCannot(t *testing.T) {
	p := team{}.project(t)
	plan(p).Want(3)
	p.Okstra("approve", task, "--revise", "In stage 2, drop `Part2`.").Want(0)
	p.Okstra("run", "--task", task).Want(3)
	rig.Contains(t, "the planners' prompt", last(p.Calls(schemas.StepAnalyse)).Prompt, "Only stage 2,", "C-001, P-Step-2.1: RED")
	rig.Equal(t, "the ledger", p.Show().Plan.Ledger[0].Result, schemas.NotTakenIn)
	p.Okstra("approve", task, "--revise", "Make it smaller.").Want(0)
	p.Okstra("run", "--task", task).Want(3)
	rig.Contains(t, "the notices", fmt.Sprint(p.Show().Notices), "C-002 names no stage")
}

func TestTheVoteOnFindingsCanBeOffButNotLightForAnAdversarialType(t *testing.T) {
	p := team{}.project(t)
	p.Configure("workers: [alpha, beta]\nvote: {mode: lightweight}")
	start(p, discovery).Want(0)
	rig.Contains(t, "the notices", fmt.Sprint(p.Show().Notices), "R-001 may be invented")
	rig.Contains(t, "an adversarial type's prompt", last(p.Calls(schemas.StepVote)).Prompt, "Open the cited code yourself")

	votes := len(p.Calls(schemas.StepVote))
	p.Configure("workers: [alpha, beta]\nvote: {rounds: off}")
	start(p, discovery)
	rig.Equal(t, "votes", len(p.Calls(schemas.StepVote)), votes)
	rig.Equal(t, "a finding that nobody voted on is upheld", p.Show().Findings[0].Upheld(), false)
}
