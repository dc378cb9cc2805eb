package shipping

import (
	"fmt"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/phases"
	"okstra/schemas"
)

// sections returns those of the latest report, as JSON.
func (s *shop) sections() string { return string(phases.JSON(s.Show(task).Sections)) }

func TestFinalVerificationSkipsARefusedQACommandSaysSoAndGoesOn(t *testing.T) {
	s := approved(t, stage(1))
	s.implement().Want(0)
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
	s.Okstra("stage", "close", task, "1", "HEAD").Want(0, "closed by hand", "1 command (1 failed)")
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
