package crash

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/run"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

// A chain is a one-stage feature under --auto, which leaves out the comparison of directions, two votes and the final review.
type chain struct {
	*rig.Project
	t *testing.T
}

const feature = "shop/part"

func newChain(t *testing.T) chain {
	p := rig.New(t, gittest.Files{"README.md": "A shop.\n"})
	p.Configure("workers: [alpha, beta]\nmutation: off")
	p.Script(func(c *rig.Call) any {
		const test = "sh test.sh"
		switch needs := c.Input.TaskType == "requirements-discovery"; {
		case c.Step == schemas.StepVote, c.Step == schemas.StepPlanVote:
			return c.AgreeAll()
		case needs && c.Step == schemas.StepAnalyse:
			return rig.Raw(`{"findings": [{"title": "It is a shop", "evidence": [{"path": "README.md", "line": 1, "quote": "A shop."}]}], "directions": ["Write part.txt"]}`)
		case needs:
			return map[string]any{"summary": "A part.", "next": schemas.Route{Phase: "implementation-option-selection"}, "body": map[string]any{
				"kind": schemas.RequestFeature, "direction": "Write part.txt.",
				"requirements": []schemas.StatedRequirement{{ID: "R-001", Statement: "There is a part", Source: `"The shop needs a part"`, Findings: []string{"F-001"}}},
			}}
		case c.Step == schemas.StepAnalyse:
			return rig.Raw(`{"findings": []}`)
		case c.Step == schemas.StepReport:
			return schemas.Draft[schemas.Plan]{Summary: "A plan.", Next: schemas.Route{Phase: "implementation"}, Body: schemas.Plan{
				Direction: "Write part.txt.", TestSeams: []string{"the file"}, NoVariationReason: "There is one way.", Validation: []string{test}, Rollback: []string{"Revert it."},
				Files:        []schemas.PlanFile{{Path: "part.txt", Action: schemas.FileCreate, Summary: "The part."}},
				Requirements: []schemas.Coverage{{ID: "R-001", Statement: "There is a part", Stage: 1, Step: 2}},
				Stages: []schemas.Stage{{
					Number: 1, Title: "add the part", Exemption: schemas.ExemptNone, ExitContract: "It is there.", Validation: []string{test},
					Conformance: schemas.Conformance{Exemption: "It has no interface."},
					Steps: []schemas.PlanStep{
						{Kind: schemas.StepRed, Action: "test it", Files: []string{"test.sh"}, Command: test, Outcome: "FAIL", Cases: schemas.TestCases{Success: "there", Boundary: "empty", Failure: "absent"}},
						{Kind: schemas.StepGreen, Action: "write it", Files: []string{"part.txt"}, Command: test, Outcome: "PASS"},
					},
				}},
			}}
		case c.Step == schemas.StepExecute:
			gittest.At(t, c.Dir).Write(gittest.Files{"test.sh": "grep -q part part.txt\n", "part.txt": "part\n"})
			return schemas.Execution{Summary: "Done."}
		default:
			return rig.Raw(`{"verdict": "PASS", "findings": [], "requirements": [{"id": "R-001", "status": "met", "evidence": [{"path": "part.txt", "line": 1, "quote": "part"}]}]}`)
		}
	})
	return chain{p, t}
}

// play takes the chain to the question of the handoff, and resumes it wherever the lead dies. It counts those deaths.
func (c chain) play(env ...string) (crashes int) {
	c.t.Helper()
	usual := c.Env
	c.Env = slices.Concat(usual, env)
	goOn := func(args ...string) rig.Result {
		result := c.Okstra(args...)
		if result.Code == -1 {
			crashes, c.Env = crashes+1, usual
			result = c.Okstra("resume", feature)
		}
		return result
	}
	goOn("run", "requirements-discovery", "The shop needs a part.", "--task", feature, "--auto").Want(3, "okstra approve")
	crashing := c.Env
	c.Env = usual
	c.Okstra("approve", feature).Want(0)
	c.Env = crashing
	goOn("resume", feature).Want(3, "release-handoff #1: awaiting-input")
	c.Env = usual
	return crashes
}

// ending has each run's verdict, the answers that it paid for, and the work.
func (c chain) ending() (lines []string) {
	var runs []run.Summary
	if err := json.Unmarshal([]byte(c.Okstra("list", feature, "--json").Want(0).Stdout), &runs); err != nil {
		c.t.Fatal(err)
	}
	for _, r := range runs {
		lines = append(lines, fmt.Sprint(r.Type, " ", r.Status, " ", r.Verdict, timeless(c.Show(feature, "--run", fmt.Sprint(r.Type, "#", r.Seq))).Timeline))
	}
	return append(lines, c.Git("log", "--format=%s", "--patch", "main..okstra/"+feature+"/stage-1"))
}

func TestCrashSweepOfAShortenedChain(t *testing.T) {
	t.Parallel()
	whole, random := newChain(t), seeded(t)
	whole.play()
	want := whole.ending()
	if len(want) != 6 || len(whole.Calls(schemas.StepVote)) > 0 || len(whole.Calls(schemas.StepAnalyse)) != 4 {
		t.Fatalf("the chain without a crash is not the short one:\n%s", strings.Join(want, "\n"))
	}
	for _, taskType := range []string{"requirements-discovery", "implementation-planning", "implementation", "final-verification"} {
		journal := gittest.At(t, whole.RunDir(whole.Show(feature, "--run", taskType+"#1"))).Read("journal.jsonl")
		ofTheLead, _, _ := strings.Cut(journal, `"type":"plan-approved"`)
		events := strings.Count(ofTheLead, "\n")
		// A torn first line leaves no run to resume, which TestCrashSweep covers.
		all := slices.DeleteFunc(points(taskType+"/001", events), func(p point) bool { return p.event == 1 && p.torn })
		for _, at := range sample(random, all, 1) {
			t.Run(fmt.Sprintf("%+v", at), func(t *testing.T) {
				t.Parallel()
				c := newChain(t)
				rig.Equal(t, "crashes", c.play(at.env()...), 1)
				rig.Equal(t, "the ending", c.ending(), want)
			})
		}
	}
}
