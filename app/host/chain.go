package host

import (
	"context"
	"errors"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/schemas"
)

// Auto has the task's next steps taken until one needs a person, and again once that has decided through [Host.Send].
// It takes the first now if it can, and returns the run that the task is then at.
func (h *Host) Auto(ctx context.Context, task string) (run.Ref, error) {
	if h.Operator == nil {
		return h.Detach(ctx, Order{Auto: task})
	}
	st := h.Engine.Store
	unlock, err := st.LockNextStep(task)
	if err != nil {
		return run.Ref{}, err
	}
	defer unlock()
	stored, err := st.Task(task)
	if err != nil {
		return run.Ref{}, err
	}
	request := run.Request{Task: task, Auto: true}
	switch step := stored.Next(); step.Kind {
	case next.Wait, next.Answer, next.Approve:
		defer h.markAway(task, false)
		return step.Run.Ref, st.JoinChain(task, h.withSettings(request))
	default:
		return h.start(ctx, h.withSettings(request))
	}
}

// StopAuto leaves the task's next steps to the operator again. A run that is live goes on to its end.
func (h *Host) StopAuto(task string) error { return h.Engine.Store.EndChain(task) }

// HoldAuto keeps the task's chain from taking a step, in any process, until release is called or this one ends.
func (h *Host) HoldAuto(task string) (release func()) {
	release, err := h.Engine.Store.HoldLock(task).Share(h.life)
	if err != nil { // the chain then goes on at once
		return func() {}
	}
	return release
}

// markAway notes who takes the chain's steps. A script in plain mode and an agent session go on by a command of their own.
func (h *Host) markAway(task string, byHost bool) {
	h.fault(h.Engine.Store.MarkAway(task, h.detached && !byHost))
}

// A Resumption is what `okstra resume` does for a task: it resumes Run, or starts Start, or neither.
type Resumption struct {
	Run run.State
	// Start is the next run of a chain that stopped between two.
	Start *run.Request
}

// Resumption says how a task that has runs goes on. A finished run has its report drawn again.
// With auto, the task's next steps are a chain from now on.
func (h *Host) Resumption(ctx context.Context, history []run.State, auto bool) (r Resumption, err error) {
	st, step := h.Engine.Store, next.Of(history, "")
	if step.Run.Finished {
		// This also refuses settings that no run could take, before the chain keeps them.
		if _, err := h.Engine.Resume(ctx, step.Run.Ref, h.Settings, nil); !errors.Is(err, run.ErrAlreadyDone) {
			return r, err
		}
	}
	if r.Run, err = st.Load(step.Run.Ref); err != nil {
		return r, err
	}
	h.named = r.Run.Ref
	request := run.Request{Auto: auto}
	if r.Run.Finished {
		request = h.withSettings(request)
	}
	if err := st.JoinChain(r.Run.Task, request); err != nil || !r.Run.Finished {
		return r, err
	}
	if h.inChain(r.Run.Task) {
		r.Start, err = h.chainStep(r.Run.Task, false)
	} else if r.Start = askedFor(r.Run); r.Start != nil {
		*r.Start = h.Settings.Over(*r.Start)
	}
	return r, err
}

// askedFor returns the run that s wants started at once, as when stages are chained. One budget holds for both.
func askedFor(s run.State) *run.Request {
	if !s.Finished || s.Outcome.Then == nil {
		return nil
	}
	request := *s.Outcome.Then
	request.Task, request.Spent = s.Task, s.Spent.Add(s.Usage())
	return &request
}

func (h *Host) inChain(task string) bool {
	stored, _ := h.Engine.Store.Task(task) // a task that cannot be read has no next step
	return stored.Chain != nil
}

// follow starts what comes by itself after a run that has ended.
func (h *Host) follow(s run.State) {
	if h.inChain(s.Task) {
		h.goOn(s.Task, false)
	} else if request := h.Then(s); request != nil {
		h.startUnasked(h.withSettings(*request))
	}
}

// goOn takes the next step of the task's chain, if it needs nobody. After an answer, that may be to resume a paused run.
func (h *Host) goOn(task string, answered bool) {
	if release, err := h.Engine.Store.HoldLock(task).Take(h.life); err == nil {
		release()
	}
	unlock, err := h.Engine.Store.LockNextStep(task)
	if err != nil {
		h.fault(Failure{err})
		return
	}
	defer unlock()
	if request, err := h.chainStep(task, answered); err != nil {
		h.fault(err)
	} else if request != nil {
		h.startUnasked(*request)
	}
}

// mayGoOn reports whether a chain that stands before step has anything to do, if only to end.
func mayGoOn(step next.Step, answered bool) bool {
	return step.Kind == next.Start || step.Kind == next.Done || step.Kind == next.Stuck ||
		step.Kind == next.Resume && answered && step.Run.Status == schemas.AwaitingInput
}

// chainStep returns the request for the next step of the task's chain, or nil. It ends a chain that has no step left.
func (h *Host) chainStep(task string, answered bool) (*run.Request, error) {
	st := h.Engine.Store
	stored, err := st.Task(task)
	if err != nil || stored.Chain == nil {
		return nil, err
	}
	history, err := st.History(task)
	if err != nil || len(history) == 0 {
		return nil, err
	}
	request := &run.Request{Task: task}
	switch step, capped := next.Unattended(next.Summaries(history), stored.Suggested, stored.Chain.Since); {
	case capped:
		return nil, errors.Join(st.EndChain(task), run.Refuse(schemas.Blocked,
			"task %s does not go on by itself: %s\nread the report with `okstra show %[1]s`; to go on all the same: okstra run --task %[1]s --auto", task, step.Why))
	case step.Kind == next.Done, step.Kind == next.Stuck:
		return nil, st.EndChain(task)
	case step.Kind == next.Start:
		if asked := askedFor(history[len(history)-1]); asked != nil {
			request = asked
			*request = stored.Chain.Settings.Over(*asked)
		}
	case !mayGoOn(step, answered):
		return nil, nil
	}
	request.Auto = true
	return request, nil
}

func (h *Host) startUnasked(request run.Request) {
	if h.life.Err() != nil {
		return
	}
	h.Engine.Roaming.Store(h.detached)
	if _, err := h.start(h.life, request); err != nil {
		h.fault(say.Errorf("the next step of task %s was not taken: %w", request.Task, err))
	}
}
