package next_test

import (
	"strings"
	"testing"
	"time"

	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/schemas"
)

func minute(n int) time.Time { return time.Unix(int64(n)*60, 0) }

// unfinished is run number seq, which started at minute seq and stopped at minute ended.
func unfinished(seq, ended int, status schemas.Status, needs ...run.Need) run.Summary {
	return run.Summary{Ref: run.Ref{Task: "a/b", Type: "this", Seq: seq}, Status: status, Started: minute(seq), Stopped: minute(ended), Needs: needs}
}

func finished(seq int, status schemas.Status, then schemas.NextStatus, needs ...run.Need) run.Summary {
	r := unfinished(seq, seq, status, needs...)
	r.Finished, r.Next = true, schemas.Next{Phase: "that", Status: then, Rationale: "Because."}
	return r
}

// reopened is r as a plan that the operator acted on at minute at.
func reopened(r run.Summary, at int) run.Summary {
	r.Type, r.Reopened = "plan", minute(at)
	return r
}

func TestFor(t *testing.T) {
	blocking := run.Need{Kind: run.NeedAnswer, Question: "C-002", Blocking: true}
	idle := run.Need{Kind: run.NeedAnswer, Question: "C-001"}
	approval := run.Need{Kind: run.NeedApproval, Blocking: true}
	type runs = []run.Summary
	for _, c := range []struct {
		name      string
		runs      runs
		suggested string
		kind      next.Kind
		seq       int
		taskType  string
		question  string
		resumable bool
	}{
		{name: "nothing to go by", kind: next.Stuck},
		{name: "a follow-up", suggested: "that", kind: next.Start, taskType: "that"},
		{name: "live", runs: runs{unfinished(1, 0, schemas.Running, idle)}, kind: next.Wait, seq: 1, taskType: "this"},
		{name: "live and asking", runs: runs{unfinished(1, 0, schemas.Running, idle, blocking)}, kind: next.Answer, seq: 1, taskType: "this", question: "C-002"},
		{name: "interrupted", runs: runs{unfinished(1, 1, schemas.Interrupted, blocking)}, kind: next.Resume, seq: 1, taskType: "this", resumable: true},
		{name: "paused", runs: runs{unfinished(1, 1, schemas.AwaitingInput, blocking)}, kind: next.Answer, seq: 1, taskType: "this", question: "C-002", resumable: true},
		{name: "paused and answered", runs: runs{unfinished(1, 1, schemas.AwaitingInput)}, kind: next.Resume, seq: 1, taskType: "this", resumable: true},
		{name: "ready", runs: runs{finished(1, schemas.Completed, schemas.NextReady, idle)}, suggested: "other", kind: next.Start, seq: 1, taskType: "that"},
		{name: "sent back", runs: runs{finished(1, schemas.Blocked, schemas.NextReady)}, kind: next.Start, seq: 1, taskType: "that"},
		{name: "a question before the approval", runs: runs{finished(1, schemas.AwaitingInput, schemas.NextPending, idle, blocking, approval)}, kind: next.Answer, seq: 1, taskType: "that", question: "C-002"},
		{name: "a plan", runs: runs{finished(1, schemas.AwaitingInput, schemas.NextPending, idle, approval)}, kind: next.Approve, seq: 1, taskType: "that"},
		{name: "done", runs: runs{finished(1, schemas.Completed, schemas.NextTerminal)}, kind: next.Done, seq: 1},
		{name: "a dead end", runs: runs{finished(1, schemas.Blocked, schemas.NextBlocked, blocking)}, kind: next.Stuck, seq: 1, taskType: "that"},
		{name: "left behind", runs: runs{unfinished(1, 1, schemas.Cancelled), finished(2, schemas.Completed, schemas.NextReady)}, kind: next.Start, seq: 2, taskType: "that"},
		{name: "stopped beside a later run", runs: runs{unfinished(1, 3, schemas.Interrupted), unfinished(2, 0, schemas.Running)}, kind: next.Resume, seq: 1, taskType: "this", resumable: true},
		{name: "a plan sent back after a stage", runs: runs{reopened(finished(1, schemas.Completed, schemas.NextReady), 3), finished(2, schemas.Blocked, schemas.NextBlocked)}, kind: next.Start, seq: 1, taskType: "that"},
		{name: "a plan edited after a stage", runs: runs{reopened(finished(1, schemas.AwaitingInput, schemas.NextPending, approval), 3), finished(2, schemas.Completed, schemas.NextReady)}, kind: next.Approve, seq: 1, taskType: "that"},
		{name: "a run since the plan was sent back", runs: runs{reopened(finished(1, schemas.Completed, schemas.NextReady), 2), finished(3, schemas.Completed, schemas.NextReady)}, kind: next.Start, seq: 3, taskType: "that"},
		{name: "a plan that a later one replaced", runs: runs{reopened(finished(1, schemas.AwaitingInput, schemas.NextPending, approval), 3), reopened(finished(2, schemas.Completed, schemas.NextReady), 0)}, kind: next.Start, seq: 2, taskType: "that"},
		{name: "not done while a run is live", runs: runs{unfinished(1, 0, schemas.Running), finished(2, schemas.Completed, schemas.NextTerminal)}, kind: next.Wait, seq: 1, taskType: "this"},
	} {
		got := next.For(c.runs, c.suggested)
		if got.Kind != c.kind || got.Run.Seq != c.seq || got.Type != c.taskType || got.Question != c.question || got.Resumable() != c.resumable || got.Why == "" {
			t.Errorf("%s: got %+v", c.name, got)
		}
	}
}

func TestAChainIsCapped(t *testing.T) {
	// Each run is its type, its verdict, and the type that it leads to.
	for _, c := range []struct {
		name   string
		since  int
		runs   []string
		capped bool
	}{
		{name: "two fix runs", runs: []string{"build FAIL build", "build FAIL build"}},
		{name: "no third", runs: []string{"build FAIL build", "build FAIL build", "build FAIL build"}, capped: true},
		{name: "each stage has its own", runs: []string{"build FAIL build", "build FAIL build", "build PASS build", "build FAIL build", "build FAIL build"}},
		{name: "any number of stages", runs: []string{"build PASS build", "build PASS build", "build PASS build", "build PASS build"}},
		{name: "earlier runs do not count", since: 2, runs: []string{"build FAIL build", "build FAIL build", "build FAIL build"}},
		{name: "a type that leads to itself", runs: []string{"look unsure look", "look unsure look", "look unsure look"}, capped: true},
		{name: "a loop through a pass", capped: true, runs: []string{
			"accept blocked build", "build PASS accept", "accept blocked build", "build PASS accept", "accept blocked build", "build PASS accept"}},
		{name: "a check that cannot run", runs: []string{"build blocked build"}, capped: true},
		{name: "the operator has mended it", since: 2, runs: []string{"build blocked build"}},
	} {
		var runs []run.Summary
		for i, words := range c.runs {
			r, fields := finished(i+1, schemas.Completed, schemas.NextReady), strings.Fields(words)
			if r.Type, r.Verdict, r.Next.Phase = fields[0], fields[1], fields[2]; r.Verdict == "FAIL" || r.Verdict == "blocked" {
				r.Status = schemas.Blocked
			}
			runs = append(runs, r)
		}
		step, capped := next.Unattended(runs, "", minute(c.since))
		if capped != c.capped || (step.Kind == next.Start) == capped {
			t.Errorf("%s: capped %t, step %+v", c.name, capped, step)
		}
	}
}
