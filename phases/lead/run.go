package lead

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/internal/sys/panics"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// PersistKey marks the end of a run's conduct.
const PersistKey = "persist"

// Run takes the run as far as it can go, gives up the journal, and returns the last state.
// An error is a fault of the machine, such as a full disk; the run can then be resumed.
func (l *Lead) Run(ctx context.Context) (run.State, error) {
	ctx, cancel := context.WithCancelCause(git.Remembering(ctx))
	unlink := context.AfterFunc(l.stopped, func() { cancel(context.Cause(l.stopped)) })
	var beside sync.WaitGroup
	panics.Go(&beside, l.stop, func() { l.supervisor.Mirror(ctx) })
	panics.Go(&beside, l.stop, func() {
		if err := l.journal.Serve(ctx, func(c run.Command) error { return l.Send(ctx, c) }); err != nil {
			_ = l.Notice("Other okstra processes cannot reach this run: %v.", err) // a journal that fails is met again at the next step
		}
	})
	if slices.ContainsFunc(l.State().Workers, func(w run.Worker) bool { return ProviderSpec(l.Config, w).Confined() }) {
		panics.Go(&beside, l.stop, func() { l.Runner.Kind() }) // the first worker would wait for the sandbox's probe
	}
	if l.parked != nil {
		panics.Go(&beside, l.stop, func() { parkWhenIdle(ctx, l) })
	}

	err := panics.Call(func() error { return runPhases(ctx, l) })
	if err != nil {
		err = halt(ctx, l, cmp.Or(context.Cause(l.stopped), context.Cause(ctx), err))
	}
	unlink()
	cancel(nil)
	beside.Wait()

	l.deciding.Lock()
	defer l.deciding.Unlock()
	l.over = true
	return l.State(), errors.Join(err, l.journal.Close())
}

func runPhases(ctx context.Context, l *Lead) error {
	if !l.State().Has(PersistKey) {
		if err := conduct(ctx, l); err != nil {
			return err
		}
	}
	if err := persist(l); err != nil {
		return err
	}
	if err := l.supervisor.ChooseTeardown(ctx); err != nil {
		return err
	}
	// An approval is not waited for, but an operator who has one ready is heard.
	for _, need := range l.State().Needs() {
		if need.Kind == run.NeedApproval {
			if err := l.asker.Tell(ctx, need); err != nil {
				return err
			}
		}
	}
	// A choice for the panes comes either before this, or to a finished run.
	l.deciding.Lock()
	defer l.deciding.Unlock()
	if err := l.supervisor.Teardown(ctx); err != nil {
		return err
	}
	if err := l.share(); err != nil {
		return err
	}
	return l.journal.Record(run.Finished{ReportPath: l.reportPath()})
}

func conduct(ctx context.Context, l *Lead) error {
	l.supervisor.EndOrphans(l.History)
	err := intake(ctx, l)
	if err == nil {
		err = offerCommands(ctx, l)
	}
	if err == nil {
		err = l.taskType.Conduct(ctx, l)
	}
	refusal, refused := errors.AsType[run.Refusal](err)
	// A run that was cut short keeps its checkouts, since a command may be under way in one.
	if ctx.Err() == nil && (err == nil || refused && refusal.Status != schemas.Interrupted || errors.Is(err, supervisor.ErrViolated)) {
		if err := l.Runner.Close(ctx); err != nil {
			return err
		}
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case refused && refusal.Status == schemas.Blocked:
		err = recorder.Remember(l.journal, blockedStep, l.Redact(refusal.Message))
	case errors.Is(err, supervisor.ErrViolated):
		err = nil
	case err == nil:
		err = l.asker.AwaitOpen(ctx)
	}
	if err != nil {
		return err
	}
	return tally(l, "tally/last", true)
}

func persist(l *Lead) error {
	l.deciding.Lock()
	defer l.deciding.Unlock()
	if err := l.journal.Once(PersistKey, run.Persisting{}); err != nil {
		return err
	}
	if s := l.State(); s.Outcome == nil {
		return l.conclude(l.taskType.outcome(s))
	}
	return l.Refresh()
}

// halt leaves a run that cannot go on now in a state from which it can be resumed.
func halt(ctx context.Context, l *Lead, cause error) error {
	if errors.Is(cause, run.ErrParked) {
		return park(l)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), supervisor.HaltPatience)
	defer cancel()
	halted := run.Halted{Status: schemas.Interrupted, Reason: l.Redact(cause.Error())}
	var fault, undismissed error
	switch refusal, paused := errors.AsType[run.Refusal](cause); {
	case errors.Is(cause, run.ErrOvertaken):
		halted.Status, halted.Void = schemas.Blocked, true
	case paused:
		halted.Status = refusal.Status
	case errors.Is(cause, run.ErrCancelled):
		halted.Status = schemas.Cancelled
	case !errors.Is(cause, run.ErrDetached) && !errors.Is(cause, context.Canceled):
		fault = fmt.Errorf("run %s stopped: %w\n%s", l.journal.Ref(), cause, howToGoOn(ctx, l))
	}
	if !errors.Is(cause, run.ErrDetached) {
		undismissed = l.supervisor.Dismiss(ctx)
	}
	unrecorded := l.journal.Record(halted)
	return cmp.Or(fault, undismissed, unrecorded)
}

// howToGoOn says what a fault has cost, once the run's folder has been restored if it needs that.
func howToGoOn(ctx context.Context, l *Lead) string {
	resume := "`okstra resume " + l.journal.Ref().Task + "`"
	switch mended, there := l.Store.Recover(ctx, l.Dir()); {
	case !there:
		return "its folder is gone from " + l.Store.Root() + "; if the project was moved, " + resume + " goes on in the new place"
	case mended != nil:
		return strings.Join(mended, " ") + "\n" + resume + " goes on, and does the step that was under way again"
	case l.Store.TreesDeleted():
		return "its records and branches are safe, but no worktree is in " + l.Store.Trees() + ", nor what was uncommitted in one; once that is mended, " + resume + " goes on"
	default:
		return "nothing is lost; once that is mended, " + resume + " goes on"
	}
}

// Dismiss ends the run's workers, and closes their panes.
func (l *Lead) Dismiss(ctx context.Context) error { return l.supervisor.Dismiss(ctx) }
