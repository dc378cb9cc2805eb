package supervisor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"okstra/dispatch"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/panics"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/schemas"
)

// A repair is shown this much of the answer that it replaces.
const longestRefused = 64 << 10

// start saves the prompts, journals the dispatches, and only then opens their panes, all at once.
func (b *batch) start(ctx context.Context, starts []run.DispatchStarted) error {
	var events []run.Event
	if kind := string(b.backend.Kind()); kind != b.journal.State().Backend {
		events = append(events, run.BackendChosen{Backend: kind})
	}
	jobs := make([]dispatch.Job, len(starts))
	for i, d := range starts {
		events, jobs[i] = append(events, d), b.job(d)
		jobs[i].Stall, jobs[i].ByHand = b.stall(), d.Occasion == run.ByHand
	}
	if err := b.Prepare(starts, jobs); err != nil {
		return err
	}
	if slices.ContainsFunc(jobs, func(job dispatch.Job) bool { return job.Write }) {
		if err := b.AskForHost(ctx, ""); err != nil {
			return err
		}
	}
	if err := b.journal.Record(events...); err != nil {
		return err
	}

	events = nil
	var fatal error
	outcomes := b.dispatcher.Start(ctx, jobs...)
	for i, started := range outcomes {
		switch {
		case started.Err == nil && jobs[i].ByHand:
		case started.Err == nil:
			events = append(events, run.PaneOpened{Dispatch: starts[i].Name, Pane: storedPane(started.Pane), Fallback: started.Fallback})
		case errors.Is(started.Err, panes.ErrDenied), disk.Full(started.Err), ctx.Err() != nil:
			fatal = started.Err
		case errors.Is(started.Err, dispatch.ErrEndedEarly):
			events = append(events, run.DispatchEnded{Dispatch: starts[i].Name, Result: run.Result{Failure: schemas.FailureLost, Reason: started.Err.Error()}})
		default:
			events = append(events, run.DispatchEnded{Dispatch: starts[i].Name, Result: run.Result{Failure: schemas.FailureNotRun, Reason: started.Err.Error()}})
		}
	}
	if err := b.journal.Record(events...); err != nil {
		return err
	}
	if fatal != nil {
		return fatal
	}
	for i, started := range outcomes {
		if started.Err == nil {
			b.watchDispatch(ctx, starts[i])
		}
	}
	return nil
}

func (b *batch) watchDispatch(ctx context.Context, d run.DispatchStarted) {
	panics.Go(&b.watchers, b.fail, func() {
		if err := b.collect(ctx, d); err != nil {
			b.fail(err)
		}
	})
}

// collect waits for a dispatch's result, checks its answer, and journals it.
func (b *batch) collect(ctx context.Context, d run.DispatchStarted) error {
	reported, err := b.outcome(ctx, d)
	if err != nil {
		return err
	}
	result := b.result(d, reported)
	switch worker, _ := b.journal.State().Worker(d.Worker); result.Failure {
	case "":
		if result.Answer, result.Faults = b.Check(worker, reported.Answer); len(result.Faults) > 0 {
			result.Failure, result.Reason = schemas.FailureInvalid, say.F("its answer was invalid: %s", strings.Join(result.Faults, "; "))
		}
	case schemas.FailureInvalid:
		result.Faults = []string{result.Reason}
	default:
	}
	if len(result.Faults) > 0 {
		result.Refused = text.Head(reported.Answer, longestRefused)
	}
	if err := b.steered(d.Name, &result); err != nil {
		return err
	}
	for _, fault := range reported.ServerFaults {
		if err := b.journal.Notice("An MCP server of %s failed: %s", d.Worker, fault); err != nil {
			return err
		}
	}
	b.shareLimit(d.Name, result)
	events := []run.Event{run.DispatchEnded{Dispatch: d.Name, Result: result}}
	if now, _ := b.journal.State().Dispatch(d.Name); result.Failure == schemas.FailureLost &&
		now.Pane != nil && !now.Stop && b.dispatcher.Deserted(ctx, paneOf(now)) {
		events = append(events, run.RetryOrdered{Worker: d.Worker})
	}
	return b.journal.Record(events...)
}

// outcome waits for a launcher's report. A failure that comes of the lead's own trouble is not put down to the worker:
// the run halts with the dispatch still open, and a resume runs it again.
func (v *Supervisor) outcome(ctx context.Context, d run.DispatchStarted) (dispatch.Result, error) {
	job := v.job(d)
	reported, err := v.dispatcher.Wait(ctx, job)
	if err == nil && reported.Failure == schemas.FailureLost {
		err = disk.Room(job.Home)
	}
	return reported, cmp.Or(context.Cause(ctx), err)
}

// result returns a launcher's report as it is journaled, without the answer, and priced if the CLI left that out.
func (v *Supervisor) result(d run.DispatchStarted, r dispatch.Result) run.Result {
	if worker, _ := v.journal.State().Worker(d.Worker); r.Usage.Cost == nil && r.Usage.Tokens() > 0 && !r.Usage.Unpriced {
		r.Usage.Cost = v.config.DispatchCost(worker.Provider, worker.Model, r.Model, r.Usage)
	}
	return run.Result{
		Failure: r.Failure, Reason: r.Reason, ExitCode: r.ExitCode, Output: r.Output,
		Commands: r.Commands, Model: r.Model, Usage: r.Usage, Waited: r.Waited, ResetsAt: r.ResetsAt, ToolCalls: r.ToolCalls,
		Conversation: r.Conversation,
	}
}
