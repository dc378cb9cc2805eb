package team

import (
	"fmt"
	"strings"

	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/text"
	"okstra/schemas"
)

// The host gets this much of what there is to read before answering. `okstra show` has all of it.
const longestMaterial = 4000

// lines are what a host reads, each "key: value". A value is kept to its line, so a worker's words cannot pass for a key.
type lines struct{ strings.Builder }

func (t *lines) add(key, format string, args ...any) {
	if value := text.Line(fmt.Sprintf(format, args...)); value != "" {
		fmt.Fprintf(t, "%s: %s\n", key, value)
	}
}

// Started words the start of a run.
func Started(ref run.Ref, notices []string) string {
	var t lines
	t.add("state", "started")
	t.add("run", "%s", ref)
	for _, notice := range notices {
		t.add("note", "%s", notice)
	}
	t.add("do", "Nothing has finished yet. Run: okstra team await %s", ref.Task)
	return t.String()
}

func (n News) String() string {
	var t lines
	s, standing := n.Run, standingOf(n.Run)
	t.add("state", "%s", standing)
	t.add("run", "%s", s.Ref)
	for _, b := range n.Batches {
		var results []string
		for _, worker := range b.Workers {
			if d, ok := s.LastAttempt(b.Key, worker); ok {
				results = append(results, fmt.Sprintf("%s=%s", worker, d.Status))
			}
		}
		t.add("batch", "%s %s", b.Step, strings.Join(results, " "))
	}
	if standing == Working {
		t.add("do", "The run has not finished. Run: okstra team await %s", s.Task)
		return t.String()
	}
	if standing == Ended {
		t.outcome(s)
	}
	for _, c := range s.Clarifications {
		if c.Status == schemas.Open {
			t.question(s, c)
		}
	}
	if standing == Question {
		t.add("do", "Put the question to the operator, and never answer it yourself. The lead waits. Afterwards run: okstra team await %s", s.Task)
	} else {
		t.next(n)
	}
	return t.String()
}

func (t *lines) outcome(s run.State) {
	t.add("status", "%s", s.Status)
	if !s.Finished {
		t.add("reason", "%s", s.Reason)
		return
	}
	t.add("verdict", "%s", s.Outcome.Verdict)
	t.add("summary", "%s", s.Outcome.Summary)
	for _, notice := range s.Notices {
		t.add("note", "%s", notice)
	}
	t.add("report", "%s", s.ReportPath)
}

func (t *lines) question(s run.State, c schemas.Clarification) {
	t.add("question", "%s (blocks: %s) %s", c.ID, c.Blocks, c.Prefixed())
	for line := range strings.Lines(text.Head(c.Detail+"\n"+c.Prefill, longestMaterial)) {
		t.add("detail", "%s", line)
	}
	for i, option := range c.Options {
		if option == c.Recommended {
			option += " (recommended)"
		}
		t.add("option", "%d %s", i+1, option)
	}
	if !mayRelay(c) {
		t.add("operator", "Only the operator may answer this, in the console (`okstra`) or a terminal of their own: okstra answer %s %s ANSWER", s.Task, c.ID)
	} else {
		t.add("relay", "okstra answer %s %s \"THE OPERATOR'S WORDS\"", s.Task, c.ID)
	}
}

// mayRelay reports whether a host may pass on the answer to c: a question about the task itself, or one for which a
// flag of the host's can stand in. The lead's other questions let a run push, post, spend or run something, or waive a fault.
func mayRelay(c schemas.Clarification) bool {
	return MayGive(c.Flag) || (c.Flag == "" && c.Scope == schemas.ScopeTask)
}

func (t *lines) next(n News) {
	step, key := n.Task.Next(), n.Task.Key
	dispatch := "okstra team dispatch --task " + key
	if n.Task.Chain != nil {
		dispatch += " --auto"
	}
	t.add("next", "%s %s", step.Kind, step.Type)
	if step.Kind != next.Resume { // that sentence names a command which would tie the lead to the host's shell
		t.add("why", "%s", step.Why)
	}
	switch step.Kind {
	case next.Start, next.Resume:
		t.add("do", "Tell the operator. If they want to go on, run: %s", dispatch)
	case next.Answer:
		t.add("do", "Put the question to the operator, and never answer it yourself. Afterwards run: %s", dispatch)
	case next.Approve:
		t.add("operator", "Only the operator may approve, in the console (`okstra`) or a terminal of their own: okstra approve %s", key)
		t.add("do", "Show the operator the plan (okstra show %s). Once they have approved it, run: %s", key, dispatch)
	case next.Wait:
		t.add("do", "Run: okstra team await %s", key)
	case next.Done, next.Stuck:
		t.add("do", "Tell the operator, and stop.")
	}
}
