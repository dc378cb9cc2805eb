package phases

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/schemas"
)

// A supervisor sees one batch through. It keeps nothing that matters: each turn it reads the
// state, asks [nextMove] about each worker, and makes the moves. So a retry, a stop and a
// resume need no path of their own.
type supervisor struct {
	*Lead
	order
	fail     context.CancelCauseFunc
	watchers sync.WaitGroup
	// told holds the dispatches that have been asked to end, and the questions that the operator has been told of.
	told map[string]bool
}

func (l *Lead) supervise(ctx context.Context, o order) error {
	batch, _ := l.State().Batch(o.Key)
	if batch.Closed {
		return nil
	}
	o.Batch = batch
	ctx, fail := context.WithCancelCause(ctx)
	v := &supervisor{Lead: l, order: o, fail: fail, told: map[string]bool{}}
	defer v.watchers.Wait()
	defer fail(nil)

	err := v.adopt(ctx)
	for closed := false; err == nil && !closed; {
		closed, err = v.turn(ctx)
	}
	return err
}

// adopt picks up what an earlier lead left of the batch: what is running is watched, what has finished is
// kept, and what was cut short, or ran into a limit that nobody has ruled on, is tried again.
func (v *supervisor) adopt(ctx context.Context) error {
	if err := v.adoptPanes(ctx, v.Key); err != nil {
		return err
	}
	for _, worker := range v.Workers {
		d, _ := v.State().Latest(worker)
		if d.Batch != v.Key {
			continue
		}
		if d.Running() {
			if dispatch.Probe(v.job(d.DispatchStarted)) == dispatch.Running {
				v.watchDispatch(ctx, d.DispatchStarted)
				continue
			}
			if err := v.collect(ctx, d.DispatchStarted); err != nil {
				return err
			}
			d, _ = v.State().Latest(worker)
		}
		question, asked := v.State().Asked(limitKey(d))
		unruled := asked && !question.Chose(limitWait) && !question.Chose(limitWithout)
		if (d.Failure == schemas.FailureLost || unruled) && !d.Stop && !d.Retry {
			if err := v.record(run.RetryOrdered{Worker: worker}); err != nil {
				return err
			}
		}
	}
	return nil
}

// A turn is what one look at the state calls for.
type turn struct {
	starts []run.DispatchStarted
	// wakeAt is when the earliest back-off is over.
	wakeAt time.Time
	// busy counts the workers whose result is still to come.
	busy int
	// skipped is a question that holds a worker, and that nobody will answer.
	skipped *schemas.Clarification
}

func (v *supervisor) turn(ctx context.Context) (closed bool, err error) {
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	s, changed := v.watch()
	var t turn
	for _, worker := range v.Workers {
		if err := v.move(ctx, s, worker, &t); err != nil {
			return false, err
		}
	}
	switch {
	case len(t.starts) > 0:
		return false, v.start(ctx, t.starts)
	case t.busy == 0 && t.skipped != nil:
		return false, v.pause(*t.skipped)
	case t.busy == 0:
		return true, v.record(run.BatchClosed{Batch: v.Key})
	}
	var alarm <-chan time.Time
	if !t.wakeAt.IsZero() {
		alarm = time.After(time.Until(t.wakeAt))
	}
	select {
	case <-changed:
	case <-alarm:
	case <-ctx.Done():
	}
	return false, nil
}

func (v *supervisor) move(ctx context.Context, s run.State, worker string, t *turn) error {
	attempts := s.Attempts(v.Key, worker)
	last, _ := s.Latest(worker)
	m := nextMove(s, attempts, time.Now())
	if question, _ := s.Asked(limitKey(last)); question.Status == schemas.Open && m != moveAskLimit {
		if err := v.withdraw(question); err != nil { // a retry or a stop has overtaken it
			return err
		}
	}
	switch m {
	case moveDone:
		return v.collected(s, last)
	case moveAskLimit:
		return v.askAboutLimit(ctx, last, t)
	case moveCancel:
		return ErrCancelled
	case moveStart, moveRepair:
		name := fmt.Sprintf("%s.%s.%d", v.Key, worker, len(attempts)+1)
		t.starts = append(t.starts, run.DispatchStarted{Name: name, Batch: v.Key, Worker: worker, Step: v.Step, Repair: m == moveRepair})
	case moveEnd:
		if v.firstTime(last.Name) {
			_ = v.dispatcher.Stop(v.job(last.DispatchStarted)) // if it has just ended by itself, so much the better
		}
	case moveBackOff:
		t.busy++
		return v.record(run.BackedOff{Dispatch: last.Name, Until: time.Now().Add(backOff(s, attempts))})
	case moveSleep:
		if t.wakeAt.IsZero() || last.RetryAt.Before(t.wakeAt) {
			t.wakeAt = last.RetryAt
		}
	case moveWait:
	}
	t.busy++
	return nil
}

func (v *supervisor) firstTime(name string) bool {
	defer func() { v.told[name] = true }()
	return !v.told[name]
}

func (v *supervisor) collected(s run.State, d run.Dispatch) error {
	if batch, _ := s.Batch(v.Key); slices.Contains(batch.Collected, d.Worker) {
		return nil
	}
	if worker, _ := s.Worker(d.Worker); d.Failure == "" {
		if err := v.each(worker, d.Answer); err != nil {
			return err
		}
	}
	return v.record(run.Collected{Dispatch: d.Name})
}

func (v *supervisor) askAboutLimit(ctx context.Context, d run.Dispatch, t *turn) error {
	question, err := v.Raise(schemas.Clarification{
		Key: limitKey(d), Scope: schemas.ScopeRun, Form: schemas.FormOne,
		Question: schemas.Question{
			Statement: d.Worker + " is still rate limited, and such a limit can last hours. What now?", Checked: d.Reason,
			Options: []string{limitWait, limitWithout, limitStop}, Blocks: schemas.BlocksNextPhase,
		},
	})
	if err == nil && v.firstTime(question.ID) {
		err = v.attend(ctx, run.NeedFor(question))
	}
	if v.isSkipped(question.ID) {
		t.skipped = &question
	} else {
		t.busy++
	}
	return err
}
