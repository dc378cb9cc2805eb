// Package next says what comes next for a task. It is the one place that does, for the
// commands, the console and the demo alike, and it reads no clock, file or process.
package next

import (
	"slices"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/schemas"
)

// Kind is the kind of a task's next step.
type Kind string

// The kinds of step.
const (
	Wait    Kind = "wait"    // Run is live
	Resume  Kind = "resume"  // Run stopped before its end
	Answer  Kind = "answer"  // Question of Run holds the task
	Approve Kind = "approve" // the plan of Run awaits the operator
	Start   Kind = "start"   // a run of Type is ready
	Done    Kind = "done"
	Stuck   Kind = "stuck" // no step is ready, and the operator has to choose one
)

// A Step is what comes next for a task.
type Step struct {
	Kind Kind
	// Run is the run that the step is about or follows, and zero for a task with none.
	Run run.Summary
	// Question is a clarification's id, with Answer.
	Question string
	// Type is the task type that is under way, or that comes once the way is free. It may be empty.
	Type string
	// Why is a sentence for the operator. It may hold a worker's text.
	Why string
}

// Resumable reports whether the step's run can be resumed, which one that is paused for an answer can be too.
func (s Step) Resumable() bool { return s.Run.Task != "" && stopped(s.Run) }

// For returns the next step of a task with these runs, oldest first. Suggested is the type for a task that has none.
func For(runs []run.Summary, suggested string) Step {
	if len(runs) == 0 {
		if suggested == "" {
			return Step{Kind: Stuck, Why: "The task has no run to go on from."}
		}
		return Step{Kind: Start, Type: suggested, Why: "The run that made this task suggested it."}
	}
	latest := runs[len(runs)-1]
	// Of runs that went side by side, the one to resume need not be the last that started.
	if i := slices.IndexFunc(runs, func(r run.Summary) bool { return stopped(r) && r.Stopped.After(latest.Started) }); i >= 0 {
		return after(runs[i])
	}
	// A plan can be edited or sent back after its stages have begun, and they then wait for it.
	for i, r := range runs {
		replaced := slices.ContainsFunc(runs[i+1:], func(later run.Summary) bool { return later.Type == r.Type })
		if latest.Finished && r.Reopened.After(latest.Started) && !replaced {
			return after(r)
		}
	}
	step := after(latest)
	if i := slices.IndexFunc(runs, live); i >= 0 && (step.Kind == Done || step.Kind == Stuck) {
		return after(runs[i])
	}
	return step
}

// Of is [For] over runs as their journals have them.
func Of(history []run.State, suggested string) Step { return For(Summaries(history), suggested) }

// Summaries returns the summary of each run.
func Summaries(history []run.State) []run.Summary {
	return list.Map(history, func(s run.State) run.Summary { return s.Summary() })
}

func after(r run.Summary) Step {
	step := Step{Run: r, Type: r.Next.Phase, Why: r.Next.Rationale}
	question, asks := need(r, run.NeedAnswer)
	_, awaitsApproval := need(r, run.NeedApproval)
	switch {
	case !r.Finished && asks && (live(r) || r.Status == schemas.AwaitingInput):
		step.Kind, step.Type, step.Question = Answer, r.Type, question.Question
		step.Why = say.F("%s awaits your answer: %s", question.Question, question.Title)
	case live(r):
		step.Kind, step.Type, step.Why = Wait, r.Type, "The run is still going."
	case !r.Finished:
		step.Kind, step.Type = Resume, r.Type
		step.Why = say.F("The run has not finished: `okstra resume %s` goes on with it.", r.Task)
	case r.Next.Status == schemas.NextReady:
		step.Kind = Start
	case r.Next.Status == schemas.NextTerminal:
		step.Kind, step.Type = Done, ""
	case r.Status == schemas.AwaitingInput && asks:
		step.Kind, step.Question = Answer, question.Question
	case r.Status == schemas.AwaitingInput && awaitsApproval:
		step.Kind = Approve
	default:
		step.Kind = Stuck
	}
	return step
}

// need returns the first need of a kind that blocks something.
func need(r run.Summary, kind run.NeedKind) (run.Need, bool) {
	for _, n := range r.Needs {
		if n.Kind == kind && n.Blocking {
			return n, true
		}
	}
	return run.Need{}, false
}

func live(r run.Summary) bool    { return r.Status == schemas.Running }
func stopped(r run.Summary) bool { return !r.Finished && !live(r) }

// A Member is a task of a group.
type Member struct {
	Key string
	// After holds the tasks that should come first.
	After []string
}

// InGroup returns the first of a group's open tasks that waits for none of the others, or "".
func InGroup(open []Member) string {
	for _, m := range open {
		if !slices.ContainsFunc(open, func(other Member) bool { return slices.Contains(m.After, other.Key) }) {
			return m.Key
		}
	}
	return ""
}

// MostTries is how often a chain runs one task type without a pass: once, and twice to mend.
const MostTries = 3

// The verdicts of a run that builds something, as far as a chain goes by them.
const (
	passed      = "PASS"
	uncheckable = "blocked"
)

// Unattended is [For] as a chain that began at since takes it, with nobody looking on.
// Capped marks a step that is ready, but that only a person may take. It is returned as Stuck.
func Unattended(runs []run.Summary, suggested string, since time.Time) (step Step, capped bool) {
	step = For(runs, suggested)
	if step.Kind != Start || step.Run.Started.Before(since) {
		return step, false
	}
	tries := 0
	for _, r := range slices.Backward(runs) {
		if r.Started.Before(since) || (r.Type == step.Type && r.Verdict == passed) {
			break
		}
		if r.Type == step.Type && r.Finished {
			tries++
		}
	}
	switch last := step.Run; {
	case tries >= MostTries:
		step.Why = say.F("%s has run %d times without getting the task past it.", step.Type, tries)
	case last.Type == step.Type && last.Status == schemas.Blocked && last.Verdict == uncheckable:
		step.Why = say.F("%s was blocked by something that another run would not mend.", step.Type)
	default:
		return step, false
	}
	step.Kind = Stuck
	return step, true
}
