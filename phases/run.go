package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/schemas"
)

// The causes with which the context of [Lead.Run] may end. Any other stops the workers, and leaves the run interrupted.
var (
	// ErrCancelled stops the workers.
	ErrCancelled = errors.New("cancelled by the operator")
	// ErrDetached leaves workers in tmux and cmux running, for a later lead to adopt.
	ErrDetached = errors.New("the console was closed")
)

// errViolated ends a type's conduct at the first batch after a violation.
var errViolated = errors.New("a worker broke its contract")

// How long a halting lead waits for its workers to end and their panes to close.
const haltPatience = 15 * time.Second

const blockedKey = "blocked"

// Run takes the run as far as it can go, gives up the journal, and returns the last state.
// An error is a fault of the machine, such as a full disk; the run can then be resumed.
func (l *Lead) Run(ctx context.Context) (run.State, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	unlink := context.AfterFunc(l.stopped, func() { cancel(context.Cause(l.stopped)) })
	var aides sync.WaitGroup
	l.spawn(&aides, func() { l.mirror(ctx) })
	l.spawn(&aides, func() {
		if err := l.journal.Serve(ctx, func(c run.Command) error { return l.Send(ctx, c) }); err != nil {
			_ = l.Notice("Other okstra processes cannot reach this run: %v.", err) // a journal that fails is met again at the next step
		}
	})

	err := contain(func() error { return l.phases(ctx) })
	if err != nil {
		err = l.halt(ctx, cmp.Or(context.Cause(l.stopped), context.Cause(ctx), err))
	}

	unlink()
	cancel(nil)
	aides.Wait()
	l.deciding.Lock()
	defer l.deciding.Unlock()
	l.over = true
	return l.State(), errors.Join(err, l.journal.Close())
}

func (l *Lead) phases(ctx context.Context) error {
	if !l.State().Has(persistKey) {
		if err := l.conduct(ctx); err != nil {
			return err
		}
	}
	if err := l.persist(); err != nil {
		return err
	}
	if err := l.teardown(ctx); err != nil {
		return err
	}
	// An approval is not waited for, but an operator who has one ready is heard.
	for _, need := range l.State().Needs() {
		if need.Kind == run.NeedApproval {
			if err := l.attend(ctx, need); err != nil {
				return err
			}
		}
	}
	return l.record(run.Finished{ReportPath: l.reportPath()})
}

func (l *Lead) conduct(ctx context.Context) error {
	err := l.intake(ctx)
	if err == nil {
		err = l.taskType.Conduct(ctx, l)
	}
	refusal, refused := errors.AsType[run.Refusal](err)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case refused && refusal.Status == schemas.Blocked:
		err = l.remember(blockedKey, l.Redact(refusal.Message))
	case errors.Is(err, errViolated):
		err = nil
	case err == nil:
		err = l.awaitAnswers(ctx)
	}
	if err != nil {
		return err
	}
	return l.tally("tally/last", true)
}

const persistKey = "persist"

func (l *Lead) persist() error {
	l.deciding.Lock()
	defer l.deciding.Unlock()
	if err := l.once(persistKey, run.Persisting{}); err != nil {
		return err
	}
	return l.settle()
}

// settle concludes the run from its state, and writes out all that follows from the outcome. It can be done any number of times.
func (l *Lead) settle() error {
	outcome := l.taskType.outcome(l.State())
	if previous := l.State().Outcome; previous == nil || !sameJSON(*previous, outcome) {
		if err := l.record(run.Concluded{Outcome: outcome}); err != nil {
			return err
		}
	}
	for _, followUp := range outcome.FollowUps {
		if followUp.Picked {
			if err := l.Store.Adopt(followUp); err != nil {
				return err
			}
		}
	}
	final := l.State().Report()
	final.Status, final.ReportPath = outcome.Status, l.reportPath()
	return errors.Join(report.Save(l.Dir(), final), l.Store.AddConclusion(final))
}

func (l *Lead) reportPath() string { return l.Store.Rel(l.Dir().Report("md")) }

// halt leaves a run that cannot go on now in a state from which it can be resumed.
func (l *Lead) halt(ctx context.Context, cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), haltPatience)
	defer cancel()
	halted := run.Halted{Status: schemas.Interrupted, Reason: l.Redact(cause.Error())}
	var fault error
	switch refusal, paused := errors.AsType[run.Refusal](cause); {
	case paused:
		halted.Status = refusal.Status
	case errors.Is(cause, ErrCancelled):
		halted.Status = schemas.Cancelled
	case !errors.Is(cause, ErrDetached) && !errors.Is(cause, context.Canceled):
		fault = fmt.Errorf("run %s stopped: %w\nnothing is lost; once that is mended, `okstra resume %s` goes on", l.journal.Ref, cause, l.journal.Ref.Task)
	}
	var err error
	if !errors.Is(cause, ErrDetached) {
		err = l.dismissWorkers(ctx)
	}
	return cmp.Or(fault, err, l.record(halted))
}
