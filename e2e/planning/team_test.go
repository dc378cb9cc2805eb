// Package planning_test drives the road from a request to an approved plan, with scripted workers.
package planning_test

import (
	"encoding/json"
	"slices"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/plantest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	task      = "shop/cart"
	discovery = "requirements-discovery"
	selection = "implementation-option-selection"
	trial     = "technical-verification"
	planning  = "implementation-planning"
)

// A team answers for all four task types. What a test leaves unset goes smoothly.
type team struct {
	children  []schemas.ChildTask
	facts     []schemas.OpenFact
	questions []schemas.Question
	// plan and rewrite edit a sound plan of two stages. A rewrite starts from the edited plan.
	plan, rewrite func(*schemas.Plan)
	// object returns a voter's objection to a plan item, or nil.
	object func(*rig.Call, rig.Item) *schemas.PlanOpinion
	// absent lists the workers that fail the plan vote.
	absent []string
}

func (m team) project(t *testing.T) *rig.Project {
	t.Helper()
	t.Parallel()
	p := rig.New(t, rig.ShopFiles())
	p.Script(m.answer)
	return p
}

func (m team) answer(c *rig.Call) any {
	switch c.Step {
	case schemas.StepVote:
		return c.AgreeAll()
	case schemas.StepPlanVote:
		return m.planVote(c)
	case schemas.StepReport:
		return m.report(c)
	default:
		return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", "The way of "+c.Worker)}}
	}
}

func (m team) report(c *rig.Call) any {
	draft := schemas.Draft[any]{Summary: "It can be done.", Questions: m.questions}
	switch c.Input.TaskType {
	case discovery:
		draft.Next.Phase = selection
		draft.Body = schemas.RequestAnalysis{Kind: schemas.RequestBug, Children: m.children, Requirements: []schemas.StatedRequirement{
			{ID: "R-001", Statement: "An empty cart checks out.", Source: "the brief", Findings: []string{"F-001"}},
		}}
	case selection:
		comparison := schemas.Comparison{Facts: m.facts}
		for i, f := range c.Input.Findings { // the later, the better
			comparison.Candidates = append(comparison.Candidates, schemas.Assessment{
				Finding: f.ID, Named: i == 0, Covers: []string{"R-001"}, Benefit: "It is small.", Cost: "It is one more branch.",
				Scores: schemas.Scores{Correctness: i + 1, Fit: 3, Simplicity: 3, Testability: 3, Reversibility: 3},
			})
		}
		draft.Body, draft.Next.Phase = comparison, planning
	case planning:
		plan := plantest.Plan(2)
		if m.plan != nil {
			m.plan(&plan)
		}
		if m.rewrite != nil && isRewrite(c) {
			m.rewrite(&plan)
		}
		draft.Body = plan
	}
	return draft
}

func isRewrite(c *rig.Call) bool {
	var input struct{ Material struct{ Disputed []rig.Item } }
	return json.Unmarshal(c.RawInput, &input) == nil && len(input.Material.Disputed) > 0
}

func (m team) planVote(c *rig.Call) any {
	if slices.Contains(m.absent, c.Worker) {
		return rig.Exit(1)
	}
	var ballot schemas.PlanBallot
	for _, item := range c.Input.Items {
		opinion := schemas.PlanOpinion{Verdict: schemas.Agree, Reason: "It holds."}
		if m.object != nil {
			if objection := m.object(c, item); objection != nil {
				opinion, opinion.Verdict, opinion.Reason = *objection, schemas.Disagree, "It names the wrong thing."
			}
		}
		opinion.ID = item.ID
		ballot.Votes = append(ballot.Votes, opinion)
	}
	return ballot
}

// against has voters raise objection to the item called id, in every round.
func against(id string, objection schemas.PlanOpinion, voters ...string) func(*rig.Call, rig.Item) *schemas.PlanOpinion {
	return func(c *rig.Call, item rig.Item) *schemas.PlanOpinion {
		if item.ID == id && slices.Contains(voters, c.Worker) {
			return &objection
		}
		return nil
	}
}

func start(p *rig.Project, taskType string, flags ...string) rig.Result {
	return p.Okstra(append([]string{"run", taskType, rig.Brief, "--task", task}, flags...)...)
}

func plan(p *rig.Project, flags ...string) rig.Result {
	return start(p, planning, append(flags, "--direction", "Guard the division.")...)
}

func votedStep(t *testing.T, report schemas.Report) schemas.PlanItem {
	t.Helper()
	i := slices.IndexFunc(report.Plan.Items, func(item schemas.PlanItem) bool { return item.ID == step })
	if i < 0 {
		t.Fatalf("the plan has no item %s", step)
	}
	return report.Plan.Items[i]
}

func last(calls []*rig.Call) *rig.Call { return calls[len(calls)-1] }
