package planning_test

import (
	"fmt"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func TestAnUnclearTermBlocksApproval(t *testing.T) {
	const brief = "# Empty cart\n\nIt must check out.\n\n- terminology: basket or cart?\n"
	planned := func(t *testing.T, change func(*schemas.Plan)) *rig.Project {
		p := team{plan: change}.project(t)
		p.Pipe(brief, "run", planning, "--brief", "-", "--task", task, "--direction", "Guard it.").Want(3)
		return p
	}
	t.Run("until it is answered", func(t *testing.T) {
		p := planned(t, nil)
		p.Okstra("approve", task).Want(3, "C-001 blocks approval")
		p.Okstra("answer", task, "C-001", "cart").Want(0)
		p.Okstra("approve", task).Want(0)
	})
	t.Run("unless the plan defines it", func(t *testing.T) {
		planned(t, func(p *schemas.Plan) { p.Glossary = []schemas.Term{{Term: "Cart", Meaning: "What is to be bought."}} }).Okstra("approve", task).Want(0)
	})
	t.Run("a small plan has only the warning", func(t *testing.T) {
		planned(t, func(p *schemas.Plan) { *p = plantest.Plan(1) }).Okstra("approve", task).Want(0, "A term is still unclear (C-001)")
	})
}

func TestADraftRecordIsProposedAndAPlanWithNoSurfaceSaysSo(t *testing.T) {
	p := team{plan: func(p *schemas.Plan) {
		p.Decisions = []schemas.Decision{{Title: "Zero", Decision: "Return 0.", Alternatives: []string{"An error."}}}
	}}.project(t)
	plan(p).Want(3)
	p.Okstra("show", task).Want(0, "Proposed", "no-design-inputs: okstra found no design surface")
	rig.Contains(t, "the voters' prompt", last(p.Calls(schemas.StepPlanVote)).Prompt, "which input, order of failure or forgotten dependency would break it",
		"Reject a test seam that cannot be", "P-Var-0")
	rig.Contains(t, "the planners' prompt", last(p.Calls(schemas.StepAnalyse)).Prompt, "the most independent stages")
}

func TestAGapBlocksApprovalUntilItIsAccepted(t *testing.T) {
	p := team{plan: func(p *schemas.Plan) { p.Requirements[0].Status, p.Requirements[0].Note = schemas.Gap, "No time." }}.project(t)
	plan(p).Want(3, "The plan does not meet R-001")
	p.Okstra("approve", task).Want(3, "C-001 blocks approval")
	p.Okstra("answer", task, "C-001", "1").Want(0)
	p.Okstra("approve", task).Want(0)
}

func TestAQuestionLeftByAFailedRewriteSaysSoAndIsNeverObsoleteWhileItsObjectionStands(t *testing.T) {
	m := team{rewrite: useMake, object: against(step, unrunnable, "alpha", "beta")}
	p := m.project(t)
	plan(p).Want(3)
	rig.Contains(t, "the question", p.Show().Clarifications[0].Checked, "The one rewrite did not meet the objection.")
	p.Okstra("answer", task, "C-001", "Use go test.", "--as", "request-revision").Want(0)
	p.Okstra("run", "implementation", "--task", task).Want(1, "sent the work back")

	p.Script(func(c *rig.Call) any {
		answer := m.answer(c)
		if draft, ok := answer.(schemas.Draft[any]); ok {
			draft.Obsolete = []string{"C-001"}
			return draft
		}
		return answer
	})
	p.Okstra("run", "--task", task).Want(3)
	rig.Equal(t, "the answer", p.Show().Clarifications[0].Status, schemas.Resolved)
	p.Okstra("approve", task).Want(3, "C-002 blocks approval")
}

func TestAChildTasksSourcesAreHeldToTheRequestThatWasSplit(t *testing.T) {
	p := team{children: []schemas.ChildTask{
		{ID: "a", Idea: schemas.Idea{Title: "Sum", Brief: "Totals go out by fax."}}, {ID: "b", Idea: schemas.Idea{Title: "Page", Brief: "Show it."}},
	}}.project(t)
	start(p, discovery).Want(3)
	p.Okstra("answer", task, "C-001", "yes").Want(0)
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepReport {
			return team{}.answer(c)
		}
		return schemas.Draft[schemas.RequestAnalysis]{Summary: "One.", Body: schemas.RequestAnalysis{
			Kind: schemas.RequestFeature, Requirements: []schemas.StatedRequirement{{ID: "R-001", Statement: "A fax goes out.", Source: `"go out by fax"`}},
		}}
	})
	p.Okstra("run", "--task", "shop/cart-1-sum").Want(0)
	rig.Contains(t, "the notices", fmt.Sprint(p.Show("shop/cart-1-sum").Notices), "was written when shop/cart was split")
}

func TestTheConfigSkipsThePlansVoteAndSetsTheRoundsOnFindings(t *testing.T) {
	p := team{}.project(t)
	p.Configure("workers: [alpha, beta]\nplan-verification: false\nvote: {rounds: 1}")
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepVote { // a split, which would go to a second round
			return c.Ballot(func(rig.Item) schemas.Opinion { return schemas.Opinion{Verdict: schemas.Disagree, Reason: "No."} })
		}
		return team{}.answer(c)
	})
	plan(p).Want(3)
	rig.Equal(t, "plan votes", len(p.Calls(schemas.StepPlanVote)), 0)
	rig.Equal(t, "the last round on findings", last(p.Calls(schemas.StepVote)).Input.Round, 1)
	rig.Contains(t, "the warnings", strings.Join(p.Show().Plan.Warnings, "\n"), "not advised for one that will ship")
}
