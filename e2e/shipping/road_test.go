package shipping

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

const (
	requirements = "requirements-discovery"
	selection    = "implementation-option-selection"
	request      = "Customers want to see the first part of the shop. It must say part 1, and the README stays as it is."
)

// A road is a shop whose workers take a one-stage feature from its request on, as models do: each
// has its own words for the same thing, and adds a remark on style. Instead may replace an answer.
type road struct {
	*shop
	instead func(*rig.Call) any
}

func newRoad(t *testing.T, instead func(*rig.Call) any) road {
	t.Helper()
	r := road{newShop(t), instead}
	r.plan = planOf(stage(1))
	r.plan.Validation = append(r.plan.Validation, "sh tests/part1.sh")
	r.Script(r.play)
	return r
}

func at(c *rig.Call, taskType string, step schemas.Step) bool {
	return c.Input.TaskType == taskType && c.Step == step
}

// inOwnWords picks the worker's wording.
func inOwnWords(c *rig.Call, alpha, beta string) string {
	if c.Worker == "beta" {
		return beta
	}
	return alpha
}

var (
	readme = []schemas.Citation{{Path: "README.md", Line: 1, Quote: "A shop."}}
	part   = []schemas.Citation{{Path: "part1.txt", Line: 1, Quote: "part 1"}}
	// reasoning makes a finding as long as a model's.
	reasoning = strings.Repeat(" I read the files around it, and nothing else depends on this.", 8)
)

func says(c *rig.Call, severity schemas.Severity, evidence []schemas.Citation, alpha, beta string) schemas.Claim {
	words := inOwnWords(c, alpha, beta)
	return schemas.Claim{Title: words, Detail: words + reasoning, Severity: severity, Evidence: evidence}
}

func needsOf(c *rig.Call) map[string]any {
	return map[string]any{
		"findings": []schemas.Claim{
			says(c, schemas.Critical, nil, `The part reads "It must say part 1"`, `Its text is fixed: "must say part 1"`),
			says(c, schemas.Major, readme, "The README survives", "Nothing changes in the README"),
			says(c, schemas.Minor, nil, "This is a feature", "The brief could name the file"),
		},
		"directions": []string{inOwnWords(c, "Write the part to part1.txt", "Keep the text in a file of its own, part1.txt")},
	}
}

func (r road) play(c *rig.Call) any {
	if r.instead != nil {
		if answer := r.instead(c); answer != nil {
			return answer
		}
	}
	switch {
	case c.Step == schemas.StepVote: // each has a twin of the other's findings, in the same order
		return c.Ballot(func(item rig.Item) schemas.Opinion {
			o := schemas.Opinion{Verdict: schemas.Agree, Reason: "It holds.", Severity: schemas.Critical}
			if len(c.Input.Items) == len(c.Input.Own) {
				o.SameAs = c.Input.Own[slices.IndexFunc(c.Input.Items, func(other rig.Item) bool { return other.ID == item.ID })].ID
			}
			return o
		})
	case c.Step == schemas.StepPlanVote:
		return c.AgreeAll()
	case at(c, requirements, schemas.StepAnalyse):
		return needsOf(c)
	case at(c, requirements, schemas.StepReport):
		return map[string]any{"summary": "The shop needs its first part.", "next": schemas.Route{Phase: selection}, "body": map[string]any{
			"kind": schemas.RequestFeature, "direction": "Put the part in part1.txt.",
			"requirements": []schemas.StatedRequirement{{ID: "R-001", Statement: "There is part1.txt", Source: `"It must say part 1"`, Findings: []string{"F-001", "F-004"}}},
		}}
	case at(c, selection, schemas.StepAnalyse):
		return schemas.Analysis{Findings: []schemas.Claim{says(c, schemas.Major, readme, "Write the part to part1.txt", "A file of its own holds the text")}}
	case at(c, selection, schemas.StepReport):
		candidates := make([]schemas.Assessment, len(c.Input.Findings))
		for i, f := range c.Input.Findings {
			candidates[i] = schemas.Assessment{Finding: f.ID, Covers: []string{"R-001"}, Scores: schemas.Scores{Correctness: 4, Fit: 4, Simplicity: 4, Testability: 4, Reversibility: 4}}
		}
		return schemas.Draft[schemas.Comparison]{Summary: "Compared.", Body: schemas.Comparison{Candidates: candidates}}
	case at(c, planning, schemas.StepAnalyse):
		return schemas.Analysis{Findings: []schemas.Claim{
			says(c, schemas.Major, readme, "Create part1.txt", "The part goes next to the README"),
			says(c, schemas.Major, readme, "Test it with grep", "A shell script looks for the text"),
			says(c, schemas.Major, readme, "One stage is enough", "Revert the commit to undo it"),
			says(c, schemas.Minor, readme, "The README could be longer", "The README has no title"),
		}}
	case at(c, planning, schemas.StepReport):
		return schemas.Draft[schemas.Plan]{Summary: "A plan.", Body: r.plan, Next: schemas.Route{Phase: implementation}}
	case c.Step == schemas.StepExecute:
		done := r.write(c, work(stageOf(c)))
		done.Summary = "The shop has its first part."
		return done
	case c.Step == schemas.StepReport:
		return rig.Raw(`{"summary": "The writer's summary."}`)
	default:
		return accepts(says(c, schemas.Minor, part, "The part could end with a full stop", "The text is not capitalised"))
	}
}

func accepts(findings ...schemas.Claim) map[string]any {
	return map[string]any{
		"verdict": schemas.Pass, "findings": append([]schemas.Claim{}, findings...),
		"requirements": []schemas.RequirementCheck{{ID: "R-001", Status: schemas.Met, Evidence: part}},
	}
}

// toApproval starts the chain, and takes it past the operator's approval.
func (r road) toApproval() {
	r.t.Helper()
	r.run(requirements, request, "--auto").Want(3, "okstra approve")
	r.Okstra("approve", task).Want(0)
}

// rounds names each batch of workers so far. No two in a row are of one kind in these tests.
func (r road) rounds() []string {
	var rounds []string
	for _, c := range r.Calls() {
		rounds = append(rounds, fmt.Sprint(strings.TrimPrefix(c.Input.TaskType, implementation+"-"), " ", c.Step))
	}
	return slices.Compact(rounds)
}

func (r road) wantRounds(want ...string) {
	r.t.Helper()
	rig.Equal(r.t, "the rounds", strings.Join(r.rounds(), ", "), strings.Join(want, ", "))
}

func (r road) wantWithinTarget() {
	r.t.Helper()
	var size int
	for _, c := range r.Calls() {
		size += len(c.Prompt)
	}
	r.t.Logf("%d rounds, %d dispatches, %d kB: %s", len(r.rounds()), len(r.Calls()), size/1000, strings.Join(r.rounds(), ", "))
	if len(r.rounds()) > 8 || len(r.Calls()) > 14 || size > 200_000 {
		r.t.Error("that is over 8 rounds, 14 dispatches or 200 kB of prompts")
	}
}

func TestAOneStageFeatureReachesThePushQuestionWithinItsTarget(t *testing.T) {
	r := newRoad(t, nil)
	r.toApproval()
	r.Okstra("resume", task).Want(3, "final-verification #1: completed", "release-handoff #1: awaiting-input")
	r.wantWithinTarget()
	r.wantRounds("requirements-discovery analyse", "requirements-discovery report", "planning analyse", "planning report", "planning plan-vote",
		"implementation execute", "implementation verify")

	for _, f := range r.Show(task, "--run", requirements+"#1").Findings {
		if f.Severity == schemas.Critical || f.Severity == schemas.Major {
			t.Errorf("the requirement %q is shown as %s", f.Title, f.Severity)
		}
	}
	rig.Contains(t, "a planner's prompt", r.Calls(schemas.StepAnalyse)[2].Prompt, "Put the part in part1.txt.")
	for _, item := range r.Show(task, "--run", planning+"#1").Plan.Items {
		rig.Equal(t, item.ID, item.Class, schemas.ItemAgreed)
		onBallot := slices.ContainsFunc(r.Calls(schemas.StepPlanVote)[0].Input.Items, func(asked rig.Item) bool { return asked.ID == item.ID })
		rig.Equal(t, item.ID+" is on the ballot", onBallot, item.Text != "The finished task is validated by: sh tests/part1.sh")
	}
	final := r.Show(task, "--run", finalVerification+"#1")
	rig.Equal(t, "the verdict", final.Verdict, "accepted")
	rig.Equal(t, "the requirement", body[record](t, final).Trail[0].Verdict, "met: part1.txt:1")
	rig.Contains(t, "the final checks", string(final.Body), "for t in tests/*.sh")
	var runs []run.Summary
	if err := json.Unmarshal([]byte(r.Okstra("list", task, "--json").Want(0).Stdout), &runs); err != nil {
		t.Fatal(err)
	}
	for _, s := range runs[:len(runs)-1] {
		r.Okstra("verify", task, "--run", s.Type+"#1").Want(0)
	}
}

func TestThePullRequestOfALeanRoadHasTheWorkAndTheRemarks(t *testing.T) {
	r := newRoad(t, nil)
	r.toApproval()
	r.Okstra("resume", task).Want(3)
	r.answer("push").Want(3)
	r.answer("main").Want(3)
	rig.Contains(t, "the pull request", fmt.Sprint(r.question()), "The shop has its first part.", "The part could end with a full stop (minor")
}

func TestARequirementWithNoSourceIsStillVotedOn(t *testing.T) {
	const wish = "The part is translated"
	r := newRoad(t, func(c *rig.Call) any {
		switch {
		case at(c, requirements, schemas.StepVote):
			return disagree(c)
		case at(c, requirements, schemas.StepAnalyse) && c.Worker == "beta":
			answer := needsOf(c)
			answer["findings"] = append(answer["findings"].([]schemas.Claim), schemas.Claim{Title: wish, Severity: schemas.Major})
			return answer
		}
		return nil
	})
	r.toApproval()
	r.Okstra("resume", task).Want(3, "release-handoff #1: awaiting-input")
	r.wantWithinTarget()
	votes := r.Calls(schemas.StepVote)
	if len(votes) != 1 || len(votes[0].Input.Items) != 1 || votes[0].Input.Items[0].Title != wish {
		t.Errorf("the votes are not on the one wish alone: %v", votes)
	}
}

// seesTwoWays has beta name a second direction that the writer cannot set aside, so that they are compared.
func seesTwoWays(c *rig.Call) any {
	if at(c, requirements, schemas.StepReport) && strings.Contains(c.Prompt, "A section of the README") {
		draft := road{}.play(c).(map[string]any)
		delete(draft["body"].(map[string]any), "direction")
		return draft
	}
	if !at(c, requirements, schemas.StepAnalyse) || c.Worker != "beta" {
		return nil
	}
	answer := needsOf(c)
	answer["directions"] = []string{"A file", "A section of the README"}
	return answer
}

func TestADirectionThatTheRequirementsRuleOutIsNotCompared(t *testing.T) {
	r := newRoad(t, func(c *rig.Call) any {
		if c.Step == schemas.StepReport {
			return nil
		}
		return seesTwoWays(c)
	})
	r.toApproval()
	r.wantRounds("requirements-discovery analyse", "requirements-discovery report", "planning analyse", "planning report", "planning plan-vote")
}

func TestAnAnswerAgainstTheRecommendationReopensTheChoiceOfDirection(t *testing.T) {
	for answer, next := range map[string]string{"Yes": "implementation-planning", "No": selection} {
		t.Run(answer, func(t *testing.T) {
			r := newRoad(t, func(c *rig.Call) any {
				if !at(c, requirements, schemas.StepReport) {
					return seesTwoWays(c)
				}
				draft := road{}.play(c).(map[string]any)
				draft["questions"] = []schemas.Question{{
					Statement: "Must it be a file?", HumanOnly: "The brief is silent.", Options: []string{"Yes", "No"}, Recommended: "Yes", Blocks: schemas.BlocksNextPhase,
				}}
				return draft
			})
			r.run(requirements, request, "--auto").Want(3, "Must it be a file?")
			r.Okstra("answer", task, "C-001", answer)
			rig.Equal(t, "the next step", r.Show(task, "--run", requirements+"#1").Next.Phase, next)
		})
	}
}

func TestTheWritersDirectionDoesNotCountIfAWorkerSawNone(t *testing.T) {
	r := newRoad(t, func(c *rig.Call) any {
		if !at(c, requirements, schemas.StepAnalyse) || c.Worker != "beta" {
			return nil
		}
		answer := needsOf(c)
		answer["directions"] = []string{}
		return answer
	})
	r.toApproval()
	rig.Contains(t, "the rounds", strings.Join(r.rounds(), ", "), "option-selection analyse")
}

func TestAVoteThatLeavesOneDirectionNeedsNoWriterAndNoPick(t *testing.T) {
	r := newRoad(t, seesTwoWays)
	r.toApproval()
	r.wantRounds("requirements-discovery analyse", "requirements-discovery report", "option-selection analyse", "option-selection vote",
		"planning analyse", "planning report", "planning plan-vote")
	rig.Equal(t, "the verdict", r.Show(task, "--run", selection+"#1").Verdict, "direction-picked")
	rig.Contains(t, "a planner's prompt", r.Calls(schemas.StepPlanVote)[0].Prompt, "Write the part to part1.txt")
}

func TestARealChoiceIsTheOperators(t *testing.T) {
	r := newRoad(t, func(c *rig.Call) any {
		if at(c, selection, schemas.StepVote) {
			return c.AgreeAll()
		}
		return seesTwoWays(c)
	})
	r.run(requirements, request, "--auto").Want(3, "Which direction", "D-002")
}

func TestADirectionThatHangsOnAFactGoesToTheWriter(t *testing.T) {
	r := newRoad(t, func(c *rig.Call) any {
		if at(c, selection, schemas.StepAnalyse) {
			file := says(c, schemas.Major, readme, "Write a file", "Add a file")
			return schemas.Proposals{Analysis: schemas.Analysis{Findings: []schemas.Claim{file}}, Untested: []string{"The disk takes it."}}
		}
		return nil
	})
	r.run(selection, request, "--auto")
	rig.Contains(t, "the rounds", strings.Join(r.rounds(), ", "), "option-selection vote, option-selection report")
}

func TestWithoutAutoEveryRoundIsHeld(t *testing.T) {
	r := newRoad(t, nil)
	r.run(requirements, request).Want(0, "next: "+selection)
	r.wantRounds("requirements-discovery analyse", "requirements-discovery vote", "requirements-discovery report")
	found := r.Show(task).Findings
	rig.Equal(t, "a requirement that was raised and voted as critical", found[0].Severity, "")
	rig.Equal(t, "its class", found[0].Class, schemas.FullConsensus)
}

func TestTwoVerifiersWhoBlockOneLineNeedNoVote(t *testing.T) {
	var r road
	r = newRoad(t, func(c *rig.Call) any {
		switch built := len(r.Calls(schemas.StepExecute)); {
		case c.Step == schemas.StepVerify && built == 1:
			return review(schemas.Fail, says(c, schemas.Major, part, "The part has no price", "Nothing says what it costs"))
		case c.Step == schemas.StepExecute && built == 2:
			return r.write(c, map[string]string{"part1.txt": "part 1\nfor 5\n", "tests/part1.sh": "grep -q 'part 1' part1.txt && grep -q 'for 5' part1.txt\n"})
		}
		return nil
	})
	r.toApproval()
	r.Okstra("resume", task).Want(3, "implementation #1: blocked", "implementation #2: completed", "release-handoff #1: awaiting-input")
	rig.Equal(t, "votes", len(r.Calls(schemas.StepVote)), 0)
	found := r.Show(task, "--run", implementation+"#1").Findings
	if len(found) != 1 || found[0].Class != schemas.FullConsensus {
		t.Errorf("the twins are not one upheld finding: %v", found)
	}
}

func TestTheFinalGatesHoldOverAStagesReview(t *testing.T) {
	t.Run("a condition", func(t *testing.T) {
		r := newRoad(t, func(c *rig.Call) any {
			if c.Step != schemas.StepVerify {
				return nil
			}
			answer := accepts()
			answer["conditions"] = []schemas.ReleaseCondition{{Statement: "Run the migration.", BlocksRelease: true}}
			return answer
		})
		r.toApproval()
		r.Okstra("resume", task).Want(3, "final-verification #1: awaiting-input")
		rig.Equal(t, "the verdict", r.Show(task, "--run", finalVerification+"#1").Verdict, "conditional-accept")
		rig.Contains(t, "the question", r.question().Statement, "Run the migration.")
		r.answer("yes").Want(3, "release-handoff #1: awaiting-input")
		r.wantWithinTarget()
	})
	t.Run("the task's own validation", func(t *testing.T) {
		r := newRoad(t, nil)
		r.plan.Validation = []string{"grep -q 'part 2' part1.txt"}
		r.toApproval()
		r.Okstra("resume", task).Want(1, "implementation #1: completed", "final-verification #1: blocked")
	})
	t.Run("a commit that no verifier saw", func(t *testing.T) {
		r := newRoad(t, nil)
		r.toApproval()
		r.implement("--auto").Want(3, "release-handoff #1: awaiting-input")
		gittest.At(t, r.worktrees()[0].Dir).Commit("docs: say more", gittest.Files{"README.md": "A shop with a part.\n"})
		r.run(finalVerification, "--auto")
		rig.Contains(t, "the rounds", strings.Join(r.rounds(), ", "), "implementation verify, final-verification analyse")
	})
}
