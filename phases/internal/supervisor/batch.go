package supervisor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/phases/internal/budget"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// An Order is a batch, with what its supervision needs to know of the work.
type Order struct {
	run.Batch
	// Announce, if set, is journaled between the reclaim and the first dispatch.
	Announce run.Event
	// Prepare writes the files that the dispatches read, and fills in the rest of their jobs.
	Prepare func(starts []run.DispatchStarted, jobs []dispatch.Job) error
	// Check returns an answer in its stored form, or its faults.
	Check func(w run.Worker, answer string) (json.RawMessage, []string)
	// Each sees each valid answer as it comes in.
	Each func(run.Worker, json.RawMessage) error
}

// ErrViolated refuses a batch that would come after a violation.
var ErrViolated = errors.New("a worker broke its contract")

// Open journals a batch, which fixes who is in it. One that is no boundary joins the batch before it.
func (v *Supervisor) Open(ctx context.Context, o Order, boundary bool) error {
	s := v.journal.State()
	if _, opened := s.Batch(o.Key); opened {
		return nil
	}
	if len(s.Violations) > 0 {
		return ErrViolated
	}
	var records []run.Record
	switch {
	case len(s.Batches) == 0:
		records = append(records, run.Record{Key: "prompts", Event: run.PromptsPrepared{Count: len(o.Workers)}})
	case boundary:
		if err := budget.Check(ctx, v.journal, v.asker, o.Key); err != nil {
			return err
		}
		if err := v.reclaim(ctx, o.Key); err != nil {
			return err
		}
	}
	if o.Announce != nil {
		records = append(records, run.Record{Key: "announce/" + o.Key, Event: o.Announce})
	}
	return v.journal.Append(append(records, run.Record{Event: run.BatchOpened{Batch: o.Batch}})...)
}

// A batch is an order that is being seen through. It keeps nothing that matters: each turn it reads the
// state, asks [nextMove] about each worker, and makes the moves. So a retry, a stop and a
// resume need no path of their own.
type batch struct {
	*Supervisor
	Order
	fail     context.CancelCauseFunc
	watchers sync.WaitGroup
	// told holds the dispatches that have been asked to end or sent a note, and the questions that the operator has been told of.
	told map[string]bool
}

// Finish sees an open batch through to its close.
func (v *Supervisor) Finish(ctx context.Context, o Order) error {
	if o.Batch, _ = v.journal.State().Batch(o.Key); o.Closed {
		return nil
	}
	ctx, fail := context.WithCancelCause(ctx)
	b := &batch{Supervisor: v, Order: o, fail: fail, told: map[string]bool{}}
	defer b.watchers.Wait()
	defer fail(nil)
	err := b.adopt(ctx)
	for closed := false; err == nil && !closed; {
		closed, err = b.turn(ctx)
	}
	return err
}

// adopt picks up what an earlier lead left of the batch: what is running is watched, what has finished is
// kept, and what was cut short, or ran into a limit that nobody has ruled on, is tried again.
func (b *batch) adopt(ctx context.Context) error {
	if err := b.adoptPanes(ctx, b.Key); err != nil {
		return err
	}
	for _, worker := range b.Workers {
		d, _ := b.journal.State().Latest(worker)
		if d.Batch != b.Key {
			continue
		}
		if d.Running() {
			if dispatch.Probe(b.job(d.DispatchStarted)) == dispatch.Running {
				b.watchDispatch(ctx, d.DispatchStarted)
				continue
			}
			if err := b.collect(ctx, d.DispatchStarted); err != nil {
				return err
			}
			d, _ = b.journal.State().Latest(worker)
		}
		question, asked := b.journal.State().Asked(limitKey(d))
		unruled := asked && !b.Woken && !question.Took(limitWait) && !question.Took(limitWithout)
		if (d.Failure == schemas.FailureLost || unruled) && !d.Stop && !d.Retry {
			if err := b.journal.Record(run.RetryOrdered{Worker: worker}); err != nil {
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

func (b *batch) turn(ctx context.Context) (closed bool, err error) {
	if ctx.Err() != nil {
		return false, context.Cause(ctx)
	}
	s, changed := b.journal.Watch()
	var t turn
	for _, worker := range b.Workers {
		if err := b.move(ctx, s, worker, &t); err != nil {
			return false, err
		}
	}
	switch {
	case len(t.starts) > 0:
		return false, b.start(ctx, t.starts)
	case t.busy == 0 && t.skipped != nil:
		return false, questions.Paused(*t.skipped)
	case t.busy == 0:
		if d, lost := lostOutright(s, b.Batch); lost {
			return false, interrupted(d.Worker, d.Reason)
		}
		return true, b.journal.Record(run.BatchClosed{Batch: b.Key})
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

func (b *batch) move(ctx context.Context, s run.State, worker string, t *turn) error {
	attempts := s.Attempts(b.Key, worker)
	last, _ := s.Latest(worker)
	m := nextMove(s, attempts, time.Now())
	if question, _ := s.Asked(limitKey(last)); question.Status == schemas.Open && m != moveAskLimit {
		if err := b.journal.Withdraw(question); err != nil { // a retry or a stop has overtaken it
			return err
		}
	}
	switch m {
	case moveDone:
		return b.collected(s, last)
	case moveAskLimit:
		shareUndecided(s, last)
		return b.askAboutLimit(ctx, last, t)
	case moveCancel:
		return run.ErrCancelled
	case moveStart, moveRepair, moveHandOver:
		d := run.DispatchStarted{
			Name: fmt.Sprintf("%s.%s.%d", b.Key, worker, len(attempts)+1), Batch: b.Key, Worker: worker, Step: b.Step,
			Repair: m == moveRepair, Occasion: occasion(attempts), Notes: len(s.Notes),
		}
		if m == moveHandOver {
			d.Repair, d.Occasion = last.Repair, run.ByHand
		} else if ended, held := heldBack(s, d); held {
			t.busy++
			return b.journal.Record(d, ended)
		}
		t.starts = append(t.starts, d)
	case moveTell:
		if b.firstTime(fmt.Sprint(last.Name, "/note/", last.Notes)) {
			b.tell(ctx, s, last)
		}
	case moveEnd:
		end := b.dispatcher.Stop
		if last.TakeOver {
			end = b.dispatcher.Pause
		}
		if b.firstTime(last.Name) {
			_ = end(b.job(last.DispatchStarted)) // if it has just ended by itself, so much the better
		}
	case moveBackOff:
		t.busy++
		return b.journal.Record(run.BackedOff{Dispatch: last.Name, Until: retryTime(s, attempts, time.Now())})
	case moveSleep:
		if t.wakeAt.IsZero() || last.RetryAt.Before(t.wakeAt) {
			t.wakeAt = last.RetryAt
		}
	case moveWait:
	}
	t.busy++
	return nil
}

func (b *batch) firstTime(name string) bool {
	defer func() { b.told[name] = true }()
	return !b.told[name]
}

func (b *batch) collected(s run.State, d run.Dispatch) error {
	if open, _ := s.Batch(b.Key); slices.Contains(open.Collected, d.Worker) {
		return nil
	}
	if worker, _ := s.Worker(d.Worker); d.Failure == "" {
		if err := b.Each(worker, d.Answer); err != nil {
			return err
		}
	}
	return b.journal.Record(run.Collected{Dispatch: d.Name})
}

func (b *batch) askAboutLimit(ctx context.Context, d run.Dispatch, t *turn) error {
	question, err := b.asker.Ask(ctx, schemas.Clarification{
		Key: limitKey(d), Scope: schemas.ScopeRun, Form: schemas.FormOne,
		Question: schemas.Question{
			Statement: limitStatement(d), Checked: d.Reason,
			Blocks: schemas.BlocksNextPhase,
		},
	}.Offering(Choices()...), questions.Leave)
	if err == nil && b.firstTime(question.ID) {
		err = b.asker.Tell(ctx, run.NeedFor(question))
		b.asker.Expect(question.ID)
	}
	if b.asker.Skipped(question.ID) {
		t.skipped = &question
	} else {
		t.busy++
	}
	return err
}
