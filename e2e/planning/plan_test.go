package planning_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/store"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

const step = "P-Step-1.2"

var (
	unrunnable = schemas.PlanOpinion{Kind: schemas.ObjectionUnrunnable, Fixability: schemas.PlannerFixable}
	useMake    = func(p *schemas.Plan) { p.Stages[0].Steps[1].Command = "make test" }
)

func TestPlanningNeedsADirection(t *testing.T) {
	p := team{}.project(t)
	start(p, planning).Want(3, "--direction", selection)
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}

func TestATaskMadeForPlanningIsItsOwnDirection(t *testing.T) {
	p := team{}.project(t)
	picked := schemas.FollowUp{Idea: schemas.Idea{Title: "Guard the division", Brief: rig.Brief}, Task: task, Type: planning}
	if err := store.Open(p.Dir).Adopt(picked); err != nil {
		t.Fatal(err)
	}
	p.Okstra("run", "--task", task).Want(3, "okstra approve shop/cart")
}

func TestAFaultyPlanGoesBackOnceAndIsThenRefused(t *testing.T) {
	spoil := func(p *schemas.Plan) {
		p.Stages[0].DependsOn, p.Stages[1].DependsOn = []int{2}, []int{1}
		p.Stages[1].Steps = slices.Repeat(p.Stages[1].Steps, 5)[:9]
		p.Risks = []string{"TBD"}
	}
	faults := []string{"cycle", "9 steps", `placeholder "TBD"`}
	t.Run("refused", func(t *testing.T) {
		p := team{plan: spoil}.project(t)
		plan(p).Want(1)
		drafts, report := p.Calls(schemas.StepReport), p.Show()
		rig.Equal(t, "drafts", len(drafts), 2)
		rig.Contains(t, "what went back", strings.Join(last(drafts).Input.Faults, "\n"), faults...)
		rig.Contains(t, "the summary", report.Summary, faults...)
		rig.Equal(t, "the plan", report.Plan, nil)
		p.Okstra("approve", task).Want(2, "no plan")
	})
	t.Run("mended", func(t *testing.T) {
		p := team{}.project(t)
		p.Script(func(c *rig.Call) any {
			if len(c.Input.Faults) > 0 {
				return team{}.answer(c)
			}
			return team{plan: spoil}.answer(c)
		})
		plan(p).Want(3)
		rig.Equal(t, "the gate", p.Show().Plan.Gate, schemas.GatePassed)
	})
}

func TestALoneObjectionBlocksOnlyWhenItsProbeReproduces(t *testing.T) {
	for _, c := range []struct {
		absent, workers string
		class           schemas.ItemClass
		gate            schemas.Gate
		approve         int
	}{
		{"basket.go", "alpha,beta,gamma", schemas.ItemReproduced, schemas.GateBlocked, 3},
		{"cart.go", "alpha,beta,gamma", schemas.ItemDissent, schemas.GateWithDissent, 0},
		{"cart.go", "alpha,beta", schemas.ItemContested, schemas.GateWithDissent, 0},
	} {
		t.Run(string(c.class), func(t *testing.T) {
			objection := schemas.PlanOpinion{Kind: schemas.ObjectionContradiction, Probe: schemas.Probe{Kind: schemas.ProbePathAbsent, Path: c.absent}}
			p := team{object: against(step, objection, "beta")}.project(t)
			plan(p, "--workers", c.workers).Want(3)
			report := p.Show()
			rig.Equal(t, "the class", votedStep(t, report).Class, c.class)
			rig.Equal(t, "the gate", report.Plan.Gate, c.gate)
			p.Okstra("approve", task).Want(c.approve)
		})
	}
}

func TestAFailedVoterCountsForNeitherSide(t *testing.T) {
	p := team{absent: []string{"gamma"}, object: against(step, unrunnable, "beta")}.project(t)
	plan(p, "--workers", "alpha,beta,gamma").Want(3)
	voted := votedStep(t, p.Show())
	rig.Equal(t, "the class", voted.Class, schemas.ItemContested)
	rig.Equal(t, "gamma's vote", voted.Votes[2].Verdict, schemas.VerificationError)
	rig.Contains(t, "the first warning", p.Show().Plan.Warnings[0], step)
}

func TestWithNoVoteBackAPlanCannotBeApproved(t *testing.T) {
	p := team{absent: []string{"alpha", "beta"}}.project(t)
	plan(p).Want(1)
	rig.Equal(t, "the gate", p.Show().Plan.Gate, schemas.GateAborted)
	p.Okstra("approve", task).Want(1, "no planner's vote")
}

func TestARewriteMendsAnItem(t *testing.T) {
	p := team{rewrite: useMake, object: func(c *rig.Call, item rig.Item) *schemas.PlanOpinion {
		if item.ID == step && c.Input.Round == 1 {
			return &unrunnable
		}
		return nil
	}}.project(t)
	plan(p).Want(3, "plan-verify round=2 items=1")
	report := p.Show()
	rig.Equal(t, "the gate", report.Plan.Gate, schemas.GatePassed)
	rig.Contains(t, "the step", votedStep(t, report).Text, "make test")
	rig.Contains(t, "the first objection", fmt.Sprint(report.Sections[0].Blocks[0].Table.Rows), "It names the wrong thing.")
}

func TestThereIsNoSecondRewriteAndAnAcceptedRiskKeepsItsDissent(t *testing.T) {
	p := team{rewrite: useMake, object: against(step, unrunnable, "alpha", "beta")}.project(t)
	plan(p).Want(3, "user-confirm C-001", "okstra answer shop/cart C-001")
	rig.Equal(t, "drafts", len(p.Calls(schemas.StepReport)), 2)
	rig.Equal(t, "plan votes", len(p.Calls(schemas.StepPlanVote)), 4)
	rig.Equal(t, "the gate", p.Show().Plan.Gate, schemas.GateBlocked)
	p.Okstra("approve", task).Want(3, "C-001 blocks approval")

	p.Okstra("answer", task, "C-001", "CI has make.", "--as", "accept-risk").Want(0)
	p.Okstra("approve", task).Want(0)
	report := p.Show()
	rig.Equal(t, "the gate", report.Plan.Gate, schemas.GateWithDissent)
	rig.Equal(t, "the class", votedStep(t, report).Class, schemas.ItemMajorityDisagree)
	p.Okstra("verify", task).Want(0)
}

func TestAnObjectionAnsweredInWordsIsNotTakenForAPlanThatHasThem(t *testing.T) {
	p := team{object: against(step, unrunnable, "alpha", "beta")}.project(t)
	plan(p).Want(3, "C-001")
	p.Okstra("answer", task, "C-001", "No, run it with make.").Want(0)
	report := p.Show()
	rig.Equal(t, "answers that call for a new run", strings.Join(report.Rerun, " "), "C-001")
	rig.Contains(t, "the warnings", strings.Join(report.Plan.Warnings, "\n"), "before your answer to C-001")
}

func TestARewriteOfUndisputedItemsIsRefused(t *testing.T) {
	p := team{rewrite: useMake, object: against("P-Step-2.1", unrunnable, "alpha", "beta")}.project(t)
	plan(p).Want(3)
	rig.Contains(t, "what went back", strings.Join(last(p.Calls(schemas.StepReport)).Input.Faults, "\n"), step+" was not disputed")
	report := p.Show()
	rig.Contains(t, "the step", votedStep(t, report).Text, "go test")
	rig.Equal(t, "the gate", report.Plan.Gate, schemas.GateBlocked)
}

func TestTheVoteOnASmallPlanIsAdvice(t *testing.T) {
	p := team{plan: func(p *schemas.Plan) { *p = plantest.Plan(1) }, object: against(step, unrunnable, "alpha", "beta")}.project(t)
	plan(p).Want(3)
	rig.Equal(t, "drafts", len(p.Calls(schemas.StepReport)), 1)
	rig.Contains(t, "the warnings", strings.Join(p.Show().Plan.Warnings, "\n"), "only advice")
	p.Okstra("approve", task).Want(0)
}

func TestOnePlannerIsNoVoteAndTheOperatorIsToldWhatWillRun(t *testing.T) {
	p := team{}.project(t)
	p.Configure("workers: [alpha]\nqa: {lint: make lint}\nworktree: {setup: make deps}")
	p.Write(gittest.Files{"draft.go": "package shop\n"})
	plan(p).Want(3)
	record := p.Show().Plan
	rig.Equal(t, "plan votes", len(p.Calls(schemas.StepPlanVote)), 0)
	rig.Contains(t, "the warnings", strings.Join(record.Warnings, "\n"), "only one planner", "uncommitted work")
	rig.Contains(t, "the commands", strings.Join(record.Commands, "\n"), "go test -run Part2", "make lint", "make deps")
	p.Okstra("approve", task).Want(0)
}

func TestABlockedDesignInputIsAQuestion(t *testing.T) {
	p := team{plan: func(p *schemas.Plan) {
		p.DesignInputs = []schemas.DesignInput{
			{Need: "the log level", Proposal: "info", Status: schemas.InputProvisional},
			{Need: "the total of an empty cart", Proposal: "zero", Status: schemas.InputBlocked},
		}
	}}.project(t)
	plan(p).Want(3, "the total of an empty cart", "okstra answer shop/cart C-001 1")
	p.Okstra("approve", task).Want(3)
	p.Okstra("answer", task, "C-001", "an error").Want(0)
	report := p.Show()
	rig.Equal(t, "questions", len(report.Clarifications), 1)
	rig.Equal(t, "answers that call for a new run", strings.Join(report.Rerun, " "), "C-001")
}

func TestAReplanIsUnapproved(t *testing.T) {
	p := team{}.project(t)
	plan(p).Want(3)
	p.Okstra("approve", task).Want(0)
	p.Script(team{plan: useMake}.answer)
	p.Okstra("run", planning, "--task", task).Want(3)
	rig.Equal(t, "approved", p.Show().Plan.Approved, false)
	p.Okstra("run", "implementation", "--task", task).Want(3, "approve")
}

func TestAReplanOfOneStageCarriesTheOtherVotesOver(t *testing.T) {
	p := team{plan: func(p *schemas.Plan) { p.Stages = append(p.Stages, plantest.Stage(3, 2)) }}.project(t)
	plan(p).Want(3)
	p.Okstra("approve", task, "--revise", "Look at stage 2 again.").Want(0)
	p.Okstra("run", "--task", task).Want(3)
	var asked []string
	for _, item := range last(p.Calls(schemas.StepPlanVote)).Input.Items {
		asked = append(asked, item.ID)
	}
	rig.Equal(t, "the items", strings.Join(asked, " "), "P-Dep-2 P-Step-2.1 P-Step-2.2 P-Val-2 P-Dep-3 P-Step-3.1 P-Step-3.2 P-Val-3")
	kept := votedStep(t, p.Show())
	rig.Equal(t, "the class", kept.Class, schemas.ItemAgreed)
	rig.Equal(t, "the round", kept.Votes[0].Round, 0)
	p.Okstra("verify", task).Want(0)
}

func TestARunKilledInItsLastVoteResumesWithNoSecondRewrite(t *testing.T) {
	m := team{rewrite: useMake, object: against(step, unrunnable, "alpha", "beta")}
	p := m.project(t)
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepPlanVote && c.Input.Round == 2 {
			<-c.Gone
		}
		return m.answer(c)
	})
	running := p.Start("run", planning, rig.Brief, "--task", task, "--direction", "Guard it.")
	running.WaitFor("plan-verify round=2")
	running.Signal(os.Kill)
	running.Wait()
	p.Script(m.answer)
	p.Okstra("resume", task).Want(3, "C-001")
	rig.Equal(t, "drafts", len(p.Calls(schemas.StepReport)), 2)
	rig.Equal(t, "the class", votedStep(t, p.Show()).Class, schemas.ItemMajorityDisagree)
}
