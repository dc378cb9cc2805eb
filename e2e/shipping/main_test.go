// Package shipping tests the road from an approved plan to a pull request, on real repositories.
package shipping

import (
	"encoding/json"
	"fmt"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/phases/stages"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	task              = "shop/장바구니"
	planning          = "implementation-planning"
	implementation    = "implementation"
	finalVerification = "final-verification"
	handoff           = "release-handoff"
)

// A record is the body of a stage's report or of a final verification's, as a script would read it.
type record struct {
	Branch, Base, Head string
	Files              []string
	Stages             []int
	Trail              []trace
}

type trace struct {
	Requirement, Statement, Step, Test, Verdict string
	Commits                                     []string
}

func branchOf(name string) string { return "okstra/" + task + "/" + name }

// stage returns stage n, which is to write "part n" in partN.txt and test for it.
func stage(n int, after ...int) schemas.Stage {
	test := fmt.Sprintf("sh tests/part%d.sh", n)
	return schemas.Stage{
		Number: n, Title: fmt.Sprintf("add part %d", n), DependsOn: after, Exemption: schemas.ExemptNone,
		ExitContract: "The part is there.", Validation: []string{test}, Conformance: schemas.Conformance{Exemption: "It has no interface."},
		Steps: []schemas.PlanStep{
			{
				Kind: schemas.StepRed, Action: "test the part", Files: []string{fmt.Sprintf("tests/part%d.sh", n)}, Command: test, Outcome: "FAIL",
				Cases: schemas.TestCases{Success: "there", Boundary: "empty", Failure: "absent"},
			},
			{Kind: schemas.StepGreen, Action: "write the part", Files: []string{fmt.Sprintf("part%d.txt", n)}, Command: test, Outcome: "PASS"},
		},
	}
}

func planOf(all ...schemas.Stage) schemas.Plan {
	plan := schemas.Plan{
		Direction: "Add the parts.", TestSeams: []string{"the files"}, NoVariationReason: "There is one way.", Stages: all,
		Validation: []string{`for t in tests/*.sh; do sh "$t" || exit 1; done`}, Rollback: []string{"Revert the commits."},
		Decisions: []schemas.Decision{{Title: "Parts are files", Decision: "One file each.", Alternatives: []string{"One file for all."}}},
		Glossary:  []schemas.Term{{Term: "part", Meaning: "a file of the shop"}},
	}
	for _, s := range all {
		file := fmt.Sprintf("part%d.txt", s.Number)
		plan.Files = append(plan.Files, schemas.PlanFile{Path: file, Action: schemas.FileCreate, Summary: "The part."})
		plan.Requirements = append(plan.Requirements, schemas.Coverage{ID: fmt.Sprintf("R-%03d", s.Number), Statement: "There is " + file, Stage: s.Number, Step: 2})
	}
	return plan
}

// work returns the files that make stage n pass.
func work(n int) gittest.Files {
	return gittest.Files{
		fmt.Sprintf("tests/part%d.sh", n): fmt.Sprintf("grep -q 'part %d' part%[1]d.txt\n", n),
		fmt.Sprintf("part%d.txt", n):      fmt.Sprintf("part %d\n", n),
	}
}

// A shop is a project with a plan, a bare origin and the double of gh. Its workers do well, but for the steps in acts.
type shop struct {
	*rig.Project
	t      *testing.T
	origin gittest.Repo
	gh     ghtest.Double
	plan   schemas.Plan
}

// acts replace the answers to some steps.
type acts map[schemas.Step]func(*rig.Call) any

func (s *shop) propose(plan schemas.Plan) {
	s.t.Helper()
	s.plan = plan
	s.act(nil)
	s.run(planning, "Add the parts", "--direction", "One file each").Want(3, "okstra approve")
}

func (s *shop) run(taskType string, args ...string) rig.Result {
	s.t.Helper()
	return s.Okstra(append([]string{"run", taskType, "--task", task}, args...)...)
}

func (s *shop) implement(args ...string) rig.Result {
	s.t.Helper()
	return s.run(implementation, args...)
}

func (s *shop) act(instead acts) {
	plan := s.plan
	s.Script(func(c *rig.Call) any {
		if act := instead[c.Step]; act != nil {
			return act(c)
		}
		switch {
		case c.Step == schemas.StepVote, c.Step == schemas.StepPlanVote:
			return c.AgreeAll()
		case c.Step == schemas.StepExecute:
			return s.write(c, work(stageOf(c)))
		case c.Step == schemas.StepVerify:
			return review(schemas.Pass)
		case c.Step != schemas.StepReport:
			return rig.Raw(`{"findings": []}`)
		case c.Input.TaskType == planning:
			return schemas.Draft[schemas.Plan]{Summary: "A plan.", Body: plan, Next: schemas.Route{Phase: implementation}}
		default:
			return rig.Raw(`{"summary": "The parts are added."}`)
		}
	})
}

// write plays an executor that cannot commit.
func (s *shop) write(c *rig.Call, files gittest.Files, claims ...schemas.ClaimedCheck) schemas.Execution {
	gittest.At(s.t, c.Dir).Write(files)
	return schemas.Execution{Summary: "Done.", Checks: claims, NewNames: []string{fmt.Sprintf("name%d", stageOf(c))}}
}

// writes has the executor add files to its stage's work, or replace some of it.
func (s *shop) writes(files gittest.Files, claims ...schemas.ClaimedCheck) acts {
	return acts{schemas.StepExecute: func(c *rig.Call) any {
		s.write(c, work(stageOf(c)))
		return s.write(c, files, claims...)
	}}
}

func stageOf(c *rig.Call) int {
	var input struct{ Stage schemas.Stage }
	_ = json.Unmarshal(c.RawInput, &input) // stage 0 makes the test fail
	return input.Stage.Number
}

func review(verdict schemas.PassFail, findings ...schemas.Claim) schemas.StageReview {
	return schemas.StageReview{Verdict: verdict, Analysis: schemas.Analysis{Findings: append([]schemas.Claim{}, findings...)}}
}

func finding(severity schemas.Severity) schemas.Claim {
	return schemas.Claim{Title: "the part has no price", Severity: severity, Evidence: []schemas.Citation{{Path: "part1.txt", Line: 1, Quote: "part 1"}}}
}

func always(answer any) func(*rig.Call) any { return func(*rig.Call) any { return answer } }

// onlyBeta has beta give one answer, and the other workers another.
func onlyBeta(answer, others any) func(*rig.Call) any {
	return func(c *rig.Call) any {
		if c.Worker == "beta" {
			return answer
		}
		return others
	}
}

func disagree(c *rig.Call) any {
	return c.Ballot(func(rig.Item) schemas.Opinion {
		return schemas.Opinion{Verdict: schemas.Disagree, Reason: "It needs none."}
	})
}

// want checks the verdict and next step of the latest run, and returns its report.
func (s *shop) want(verdict, next string) schemas.Report {
	s.t.Helper()
	r := s.Show(task)
	if r.Verdict != verdict || r.Next.Phase != next {
		s.t.Fatalf("the verdict is %q and next is %q, want %q and %q:\n%s", r.Verdict, r.Next.Phase, verdict, next, r.Summary)
	}
	return r
}

// answer answers the question that the latest run is paused on, and resumes it.
func (s *shop) answer(words string) rig.Result {
	s.t.Helper()
	s.Okstra("answer", task, s.question().ID, words).Want(0)
	return s.Okstra("resume", task)
}

func (s *shop) question() schemas.Clarification {
	s.t.Helper()
	for _, c := range s.Show(task).Clarifications {
		if c.Status == schemas.Open {
			return c
		}
	}
	s.t.Fatal("no question is open")
	return schemas.Clarification{}
}

func (s *shop) worktrees() (listed []stages.Worktree) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(s.Okstra("worktrees", task, "--json").Want(0).Stdout), &listed); err != nil {
		s.t.Fatal(err)
	}
	return listed
}

// checkout describes the operator's branch, index and files.
func (s *shop) checkout() string {
	return s.Git("status", "--porcelain=v2", "--branch") + s.Git("ls-files", "--stage") + s.Git("diff")
}

func body[T any](t *testing.T, r schemas.Report) (value T) {
	t.Helper()
	if err := json.Unmarshal(r.Body, &value); err != nil {
		t.Fatal(err)
	}
	return value
}
