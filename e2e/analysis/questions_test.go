package analysis

import (
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

func asking(blocks schemas.Blocks) func(*rig.Call) any {
	return unless("report-writer", schemas.StepReport, func(*rig.Call) any {
		return rig.Diagnosis(schemas.Question{Statement: "Which\nregion?", Options: []string{"EU", "US"}, Recommended: "EU", Blocks: blocks})
	})
}

func TestAnOpenQuestionHoldsTheTaskUntilItIsAnswered(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(asking(schemas.BlocksNextPhase))
	analyse(p).Want(3, "PROGRESS: user-confirm C-001 Which region?", "okstra answer shop/bug C-001 1")
	rig.Equal(t, "next", p.Show().Next.Status, schemas.NextPending)
	p.Okstra("run", "--task", "bug").Want(3, "C-001")
	p.Okstra("run", "implementation-option-selection", "--task", "bug").Want(3, "C-001 blocks the next phase")
	p.Okstra("answer", "bug", "C-009", "x").Want(2, "no question")

	const words = "Only 서울,\nsince  Monday"
	p.Pipe(words+"\n", "answer", "bug", "c-001", "-").Want(0, "departs from")
	report := p.Show()
	rig.Equal(t, "status", report.Status, schemas.Completed)
	rig.Equal(t, "answer", report.Clarifications[0].Answer, words)
	rig.Equal(t, "advice", report.Rerun, []string{"C-001"})
	p.Okstra("verify").Want(0)
	p.Okstra("answer", "bug", "C-001", words).Want(0, "already")
	p.Okstra("answer", "bug", "C-001", "US").Want(2, "does not reopen")

	p.Okstra("run", "error-analysis", "--task", "bug").Want(0)
	calls := p.Calls(schemas.StepAnalyse)
	rig.Contains(t, "the next run's prompt", calls[len(calls)-1].Prompt, "Only 서울", "An empty cart divides by zero.")
	again := p.Show().Clarifications
	rig.Equal(t, "questions", len(again), 1)
	rig.Equal(t, "status in the next run", again[0].Status, schemas.Resolved)
}

func TestAQuestionThatBlocksNothingLetsTheRunComplete(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(asking(schemas.BlocksNothing))
	analyse(p).Want(0, "okstra answer shop/bug C-001")
	rig.Equal(t, "the question", p.Show().Clarifications[0].Status, schemas.Open)
}

func TestTheOperatorDecidesAContestedLeadingCause(t *testing.T) {
	t.Parallel()
	for answer, next := range map[string]string{"1": "implementation-option-selection", "2": "error-analysis"} {
		p := rig.Shop(t)
		p.Script(unless("beta", schemas.StepVote, func(c *rig.Call) any {
			rig.Equal(t, "the round of a voter with nothing new to read", c.Input.Round, 1)
			return c.Ballot(func(rig.Item) schemas.Opinion {
				return schemas.Opinion{Verdict: schemas.Disagree, Reason: "I doubt it."}
			})
		}))
		analyse(p).Want(3, "round=2 queue=1", "The vote left F-001 contested")
		p.Okstra("answer", "bug", "C-001", "maybe").Want(2, "It does not hold")
		p.Okstra("answer", "bug", "C-001", answer).Want(0)
		report := p.Show()
		rig.Equal(t, "next phase", report.Next.Phase, next)
		rig.Equal(t, "class", report.Findings[0].Class, schemas.Contested)
	}
}

func TestProjectCommandsRunOnlyOnceTrusted(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Write(gittest.Files{".okstra/config.yaml": "worktree: {setup: echo ready > made}"})
	analyse(p).Want(2, "okstra trust")
	p.Okstra("trust").Want(0, "echo ready")
	analyse(p, "--repro", "cat made").Want(0)
	rig.Contains(t, "the prompt", p.Calls()[0].Prompt, "$ cat made\nready")

	p.Write(gittest.Files{".okstra/config.yaml": "worktree: {setup: echo other}"})
	analyse(p).Want(2, "okstra trust")
}
