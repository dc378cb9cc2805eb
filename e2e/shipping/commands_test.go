package shipping

import (
	"fmt"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/phases/lead"
	"okstra/schemas"
)

// sections returns those of the latest report, as JSON.
func (s *shop) sections() string { return string(lead.JSON(s.Show(task).Sections)) }

func TestFinalVerificationSkipsARefusedQACommandSaysSoAndGoesOn(t *testing.T) {
	s := begun(t, stage(1))
	s.Configure("workers: [alpha, beta]\nqa: {snapshots: INSTA_UPDATE=always false, lint: false --fix}")
	s.run(finalVerification).Want(0, "qa `INSTA_UPDATE=always false` (skipped", "qa `false --fix` (skipped")
	s.want("accepted", handoff)
}

func TestTheReportCountsALintersFaultsOnNewLinesAndNamesTheKindsOfCheckThatAreMissing(t *testing.T) {
	s := approved(t, stage(1))
	s.Configure("workers: [alpha, beta]\nqa: {lint: grep -Hn . *.txt README.md; true}")
	s.implement().Want(0)
	rig.Contains(t, "the report", s.sections(), "faults: 2, on new lines: 1", `"items":["type check","format"]`)
}

func TestOnlyARecordThatTheBaseHasSetsADiscrepancyAside(t *testing.T) {
	record := gittest.Files{".known-failures.yaml": "- command: sh tests/part1.sh\n  environment: the sandbox has no grep\n"}
	claim := schemas.ClaimedCheck{Command: "sh tests/part1.sh", Result: schemas.Fail}
	t.Run("the change's own", func(t *testing.T) {
		s := approved(t, stage(1))
		s.act(s.writes(record, claim))
		s.implement().Want(1, "the executor claimed FAIL")
	})
	t.Run("the base's", func(t *testing.T) {
		s := approved(t, stage(1))
		s.Commit("docs: note the sandbox", record)
		s.act(s.writes(nil, claim))
		s.implement().Want(0)
		rig.Contains(t, "the report", s.sections(), "set aside by .known-failures.yaml: the sandbox has no grep")
	})
}

func TestClosingAStageRunsItsChecksAndFinalVerificationIsShownAFailure(t *testing.T) {
	s := approved(t, stage(1))
	files := work(1)
	files["part1.txt"] = "wrong\n"
	s.Commit("feat: part 1, by hand", files)
	const failure = "when it was closed, new tests `sh tests/part1.sh` failed"
	s.Okstra("stage", "close", task, "1", "HEAD").Want(1, "Stage 1 was not closed", "--reason 'your reason'")
	s.Okstra("stage", "close", task, "1", "HEAD", "--reason", " ").Want(1, "Stage 1 was not closed")
	s.Okstra("stage", "close", task, "1", "HEAD", "--reason", "It lives elsewhere").
		Want(0, "closed by hand", "1 command (1 failed)", "will be shown that new tests `sh tests/part1.sh` failed")
	s.Okstra("show", task, "--format", "markdown").Want(0, "waived by the operator: It lives elsewhere")
	rig.Contains(t, "the report", fmt.Sprint(s.want("closed", finalVerification).Sections), failure)
	s.run(finalVerification).Want(1)
	prompts := s.Calls(schemas.StepAnalyse)
	rig.Contains(t, "the reviewers' prompt", prompts[len(prompts)-1].Prompt, failure)
}

func TestAStageIsClosedThoughItsChecksCannotRun(t *testing.T) {
	s := approved(t, stage(1))
	s.Configure("workers: [alpha, beta]\nqa: {lint: false --fix}\nworktree: {setup: exit 4}")
	s.Commit("feat: part 1, by hand", work(1))
	s.Okstra("stage", "close", task, "1", "HEAD").Want(0, "2 inconclusive")
	rig.Contains(t, "the report", s.sections(), "failed with exit code 4", "it was not run, since it rewrites files")
}

func TestTheFinishedTasksCommandsAreSeenToRunBeforeAnyEdit(t *testing.T) {
	s := newShop(t)
	plan := planOf(stage(1), stage(2))
	plan.Validation = []string{"no-such-runner --all"}
	s.propose(plan)
	s.implement("--approve").Want(1, "Nothing was built, since `no-such-runner --all` cannot run")
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 0)
}

func TestAToolThatALaterStageBringsDoesNotStopTheFirst(t *testing.T) {
	s := newShop(t)
	later := stage(2)
	step := &later.Steps[len(later.Steps)-1]
	step.Files = append(step.Files, "package.json")
	plan := planOf(stage(1), later)
	plan.Validation = []string{"no-such-runner --all"}
	s.propose(plan)
	s.implement("--approve", "--stage", "1").Want(0)
}

func TestRollbackAndTheExecutorsAccountAreRecordedAndNeverBlock(t *testing.T) {
	s := approved(t, stage(1))
	s.act(s.writes(gittest.Files{"migrations/002.sql": "DROP TABLE parts;\n"}))
	s.implement().Want(0)
	rig.Contains(t, "the report", s.sections(), "advice: a revert does not undo", "no reason for editing: migrations/002.sql", "Run before any edit")
	rig.Contains(t, "the verifiers' prompt", s.Calls(schemas.StepVerify)[0].Prompt, "no reason for editing: migrations/002.sql")
	s.run(finalVerification).Want(0)
	rig.Contains(t, "the final report", s.sections(), "Stage 1: advice: a revert does not undo")
}

func TestFinalReviewersAreShownUnaskedNamesAndValuesThatDiffer(t *testing.T) {
	s := newShop(t)
	s.Git("switch", "--quiet", "-c", "mine")
	s.Commit("feat: scale up", gittest.Files{"prod.yaml": "replicas: 2\n", "cart.py": "def total():\n    pass\n\n\ndef wipe():\n    pass\n"})
	s.run(finalVerification, "--base", "main", "Add total.\n\n## Expected values\n\n- `prod.yaml`: `replicas: 3`\n")
	want := []string{"public name `wipe` in cart.py:5", "prod.yaml is to have `replicas: 3`, and has `2`", "Config and deployment files that changed"}
	prompt := s.Calls(schemas.StepAnalyse)[0].Prompt
	rig.Contains(t, "the reviewers' prompt", prompt, want...)
	rig.Contains(t, "the report", s.sections(), want...)
	rig.Equal(t, "total is listed", strings.Contains(prompt, "public name `total`"), false)
}

func TestAPreCommandMustPassBeforeAnExecutorIsPaid(t *testing.T) {
	guarded := stage(1)
	guarded.Pre = []string{"test -f prices.txt && test ! -f part1.txt"}
	s := approved(t, guarded)
	s.implement().Want(1, "must pass before any edit")
	rig.Equal(t, "executors", len(s.Calls(schemas.StepExecute)), 0)
	s.Commit("feat: prices", gittest.Files{"prices.txt": "1\n"})
	s.implement().Want(0)
	rig.Contains(t, "the report", s.sections(), `part1.txt","passed"`, `["sh tests/part1.sh","can run"`)
}

func TestAnEditedCommentIsNotedAndDoesNotStopTheStage(t *testing.T) {
	s := pythonShop(t, unitTests)
	s.Commit("docs: say what it is", gittest.Files{"cart.py": "# The cart.\n" + oldCart})
	s.executorWrites(cartWith(newCart, oldTest+newTest))
	s.implement().Want(0, "cart.py (white space or comments)")
}

func TestAWaiverGivenAsAnAnswerFollowsItsHitThroughAFixRun(t *testing.T) {
	const skipped = "    @unittest.skip('later')\n    def test_one(self):\n        self.fail()\n"
	s := pythonShop(t, unitTests)
	s.executorWrites(cartWith(oldCart, oldTest+newTest+skipped))
	s.implement().Want(1)
	s.Okstra("answer", task, "C-001", "--as", "accept-risk", "It waits for the tax").Want(0)
	s.executorWrites(cartWith(newCart, "\n\n"+oldTest+newTest+skipped))
	s.implement().Want(0)
	rig.Contains(t, "the report", s.sections(), "It waits for the tax")
}
