package shipping

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func TestAnExecutorThatAsksKeepsItsWorkAndGoesOn(t *testing.T) {
	s := approved(t, stage(1))
	s.act(acts{schemas.StepExecute: func(c *rig.Call) any {
		if strings.Contains(c.Prompt, "In red.") {
			rig.Contains(t, "its prompt", c.Prompt, "The test is written.")
			return s.write(c, gittest.Files{"part1.txt": "part 1, in red\n"})
		}
		s.write(c, gittest.Files{"tests/part1.sh": work(1)["tests/part1.sh"]})
		return schemas.Execution{Summary: "The test is written.", Questions: []schemas.Question{{Statement: "In which colour?", Blocks: schemas.BlocksNextPhase}}}
	}})
	s.implement().Want(3, "In which colour?")
	rig.Equal(t, "verifiers before the answer", len(s.Calls(schemas.StepVerify)), 0)
	asked := s.Show().Clarifications
	s.Okstra("answer", task, asked[len(asked)-1].ID, "In red.").Want(0)
	s.Okstra("resume", task).Want(0)

	report := s.Show()
	rig.Equal(t, "the verdict", report.Verdict, "PASS")
	rig.Equal(t, "the files", s.Git("show", "--format=", "--name-only", report.Commit), "part1.txt\ntests/part1.sh")
	if len(report.Clarifications) != len(asked) || strings.Contains(strings.Join(report.Notices, ""), "left out a question") {
		t.Errorf("the question came up again: %v, %q", report.Clarifications, report.Notices)
	}
}

func TestAStagesRepairIsGivenTheEarlierAnswer(t *testing.T) {
	s := approved(t, stage(1))
	s.act(s.writes(gittest.Files{"part1.txt": "nothing\n"}))
	s.implement().Want(1)
	s.act(nil)
	s.implement().Want(0)
	for i, c := range s.Calls(schemas.StepExecute) {
		for _, words := range []string{`{"summary":"Done."`, "was turned down"} {
			rig.Equal(t, "a prompt with "+words, strings.Contains(c.Prompt, words), i == 1)
		}
	}
}

func TestNoFixRunIsOfferedForWhatTheExecutorCannotMend(t *testing.T) {
	s := approved(t, stage(1))
	s.Configure("workers: [alpha, beta]\nqa: {lint: 'false'}")
	s.act(nil)
	s.implement().Want(1, "as it does on the base", "okstra recheck")
	rig.Equal(t, "the next step", s.Show().Next.Status, schemas.NextBlocked)
}
