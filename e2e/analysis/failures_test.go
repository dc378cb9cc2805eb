package analysis

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func worker(r schemas.Report, id string) schemas.WorkerReport {
	return r.Workers[slices.IndexFunc(r.Workers, func(w schemas.WorkerReport) bool { return w.ID == id })]
}

// unless has one worker answer one step in its own way, and all else go as usual.
func unless(id string, step schemas.Step, answer func(*rig.Call) any) func(*rig.Call) any {
	return func(c *rig.Call) any {
		if c.Worker == id && c.Step == step {
			return answer(c)
		}
		return rig.Diagnose(c)
	}
}

func hang(c *rig.Call) any {
	<-c.Gone
	return rig.Exit(0)
}

func TestAFailedWorkerIsNamedAndNeverAgrees(t *testing.T) {
	t.Parallel()
	for name, tc := range map[string]struct {
		answer     func(*rig.Call) any
		flags      []string
		status     schemas.DispatchStatus
		reason     string
		dispatches int
	}{
		"exits 0 with nothing": {answer: func(*rig.Call) any { return rig.Exit(0) }, status: schemas.DispatchError, reason: "answer", dispatches: 2},
		"prints invalid JSON":  {answer: func(*rig.Call) any { return rig.Raw(`{"findings": [`) }, status: schemas.DispatchError, reason: "JSON", dispatches: 2},
		"lacks the main key":   {answer: func(*rig.Call) any { return rig.Raw(`{"other": 1}`) }, status: schemas.DispatchError, reason: "lacks the key", dispatches: 2},
		"exits 7":              {answer: func(*rig.Call) any { return rig.Exit(7) }, status: schemas.DispatchError, reason: "7", dispatches: 1},
		"hangs":                {answer: hang, flags: []string{"--timeout", "6s"}, status: schemas.DispatchTimeout, reason: "6s", dispatches: 1},
		"dies": {status: schemas.DispatchError, reason: "killed", dispatches: 1, answer: func(c *rig.Call) any {
			_ = syscall.Kill(c.Pid, syscall.SIGKILL)
			return hang(c)
		}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := rig.Shop(t)
			p.Script(unless("beta", schemas.StepAnalyse, tc.answer))
			analyse(p, tc.flags...).Want(3, "worker=beta status="+string(tc.status), "beta is missing", "confidence is reduced")

			report := p.Show()
			rig.Contains(t, "the reason", worker(report, "beta").Reason, tc.reason)
			rig.Equal(t, "classes", classes(report), map[string]schemas.Class{"F-001": schemas.Unverified})
			rig.Equal(t, "dispatches of beta", len(p.Calls(schemas.StepAnalyse))-1, tc.dispatches)
			rig.Equal(t, "votes held", len(p.Calls(schemas.StepVote)), 0)
		})
	}
}

func TestAFailedVoterCountsForNeitherSide(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("beta", schemas.StepVote, func(*rig.Call) any { return rig.Exit(1) }))
	analyse(p).Want(3, "round=2 queue=1")

	report := p.Show()
	rig.Equal(t, "classes", classes(report), map[string]schemas.Class{"F-001": schemas.Unverified, "F-002": schemas.FullConsensus})
	for _, vote := range report.Findings[0].Votes {
		rig.Equal(t, "beta's vote", vote.Verdict, schemas.VerificationError)
	}
}

func TestARepairIsShownTheFaults(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("beta", schemas.StepAnalyse, func(c *rig.Call) any {
		if len(c.Input.Faults) == 0 {
			return rig.Raw(`{"findings": [{"title": "x", "severity": "dreadful"}]}`)
		}
		rig.Contains(t, "the repair's prompt", c.Prompt, `"dreadful", and must be one of: critical, major, minor`)
		return rig.Raw("Here it is:\n```json\n{\"findings\": [{\"id\": 4, \"title\": \"x\", \"extra\": true}]}\n```\nDone.")
	}))
	analyse(p).Want(0)
	rig.Equal(t, "sources", p.Show().Findings[1].Sources, []string{"beta:4"})
}

func TestWithNoAnswerTheRunIsBlocked(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(func(*rig.Call) any { return rig.Exit(1) })
	analyse(p).Want(1, "No worker gave a valid answer", "complete final-report=")
	rig.Equal(t, "status", p.Show().Status, schemas.Blocked)
	p.Okstra("run", "--task", "bug").Want(1, "okstra run error-analysis --task shop/bug")
}

func TestTheLeadAssemblesTheReportWhenTheWriterFails(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Script(unless("report-writer", schemas.StepReport, func(*rig.Call) any {
		draft := rig.Diagnosis()
		draft.Next.Phase = "release-handoff" // not a route of this type
		return draft
	}))
	analyse(p).Want(0, "assembled this report from the votes")
	rig.Equal(t, "next", p.Show().Next.Status, schemas.NextPending)
	rig.Equal(t, "dispatches of the writer", len(p.Calls(schemas.StepReport)), 2)
}

func TestARateLimitIsWaitedOut(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	var tries atomic.Int32
	p.Script(unless("beta", schemas.StepAnalyse, func(c *rig.Call) any {
		if tries.Add(1) == 1 {
			return rig.Exit(75)
		}
		return rig.Diagnose(c)
	}))
	analyse(p).Want(0, "beta is rate limited", "worker=beta status=completed")
}

func TestALongRateLimitBecomesAQuestion(t *testing.T) {
	t.Parallel()
	limited := unless("gamma", schemas.StepAnalyse, func(*rig.Call) any { return rig.Exit(75) })
	pause := func(t *testing.T) *rig.Project {
		t.Parallel()
		p := rig.Shop(t)
		p.Script(limited)
		analyse(p, "--workers", "alpha,beta,gamma", "--patience", "100ms").Want(3, "user-confirm C-001 gamma is still rate limited", "okstra answer shop/bug C-001")
		return p
	}
	t.Run("go on without", func(t *testing.T) {
		p := pause(t)
		before := len(p.Calls(schemas.StepAnalyse))
		p.Okstra("answer", "bug", "C-001", "2").Want(0)
		p.Okstra("resume").Want(0, "gamma is missing")
		rig.Equal(t, "analyses", len(p.Calls(schemas.StepAnalyse)), before)
	})
	t.Run("resume once it has lifted", func(t *testing.T) {
		p := pause(t)
		p.Script(rig.Diagnose)
		p.Okstra("resume").Want(0, "worker=gamma status=completed")
		rig.Equal(t, "the question", p.Show().Clarifications[0].Status, schemas.Obsolete)
	})
	t.Run("stop", func(t *testing.T) {
		p := pause(t)
		p.Script(rig.Diagnose)
		p.Okstra("answer", "bug", "C-001", "stop").Want(0)
		p.Okstra("resume").Want(0) // to resume is to change one's mind
	})
}

func TestWrongUsageStartsNothing(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	for want, args := range map[string][]string{
		"did you mean error-analysis?": {"run", "eror-analysis", "x"},
		"claude, codex, gemini":        {"run", "error-analysis", "x", "--workers", "alpha,nobody"},
		"--workers":                    {"run", "error-analysis", "x", "--wrokers", "alpha"},
		"the brief is empty":           {"run", "error-analysis", "  "},
		"--brief FILE":                 {"run", "error-analysis"},
		"tmux-pane, cmux-pane, pty":    {"run", "error-analysis", "x", "--backend", "screen"},
		"tmux":                         {"run", "error-analysis", "x", "--backend", "tmux-pane"},
		"ask, keep, clean":             {"run", "error-analysis", "x", "--teardown", "burn"},
		"it is for implementation":     {"run", "error-analysis", "x", "--approve"},
		"500k":                         {"run", "error-analysis", "x", "--budget", "lots"},
		"1 to 16":                      {"run", "error-analysis", "x", "--workers", strings.Repeat("alpha,", 17)},
		"is not usable":                {"run", "error-analysis", "x", "--task", "../../etc"},
		"no-such.md":                   {"run", "error-analysis", "--brief", "no-such.md"},
		"nothing has run":              {"show"},
		"bash|zsh|fish":                {"completion", "tcsh"},
		"unknown command":              {"frobnicate"},
	} {
		p.Okstra(args...).Want(2, want)
	}
	analyse(p, "--dry-run", "--critic", "gamma").Want(0, "report-writer", "6 to 10 dispatches")
	analyse(p, "--dry-run", "--backend", "tmux-pane").Want(2, "tmux")
	if _, err := os.Stat(filepath.Join(p.Dir, ".okstra")); err == nil || len(p.Calls()) > 0 {
		t.Error("something was started")
	}
}
