package phases

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"okstra/dispatch"
	"okstra/dispatch/provider"
	"okstra/internal/disk"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/prompts"
	"okstra/schemas"
)

// A repair is shown this much of the answer that it replaces.
const longestRefused = 64 << 10

// job returns what is enough to find a dispatch's launcher, also one that an earlier lead started.
func (l *Lead) job(d run.DispatchStarted) dispatch.Job {
	return dispatch.Job{
		Name: d.Name, Worker: d.Worker, Step: string(d.Step),
		Home: filepath.Join(l.Dir().Workers(), d.Name), Log: l.Dir().Log(d.Worker), Pulse: l.Dir().Pulse(d.Worker),
		Timeout: cmp.Or(l.State().Request.Timeout, defaultTimeout),
	}
}

// start saves the prompts, journals the dispatches, and only then opens their panes, all at once.
func (v *supervisor) start(ctx context.Context, starts []run.DispatchStarted) error {
	var events []run.Event
	if kind := string(v.backend.Kind()); kind != v.State().Backend {
		events = append(events, run.BackendChosen{Backend: kind})
	}
	shared := v.promptContext(v.Step)
	jobs := make([]dispatch.Job, len(starts))
	failures := make([]error, len(starts))
	var preparing sync.WaitGroup
	for i, d := range starts {
		events = append(events, d)
		v.spawn(&preparing, func() { jobs[i], failures[i] = v.prepare(d, shared) })
	}
	preparing.Wait()
	if err := cmp.Or(context.Cause(v.stopped), cmp.Or(failures...)); err != nil {
		return err
	}
	if err := v.record(events...); err != nil {
		return err
	}

	events = nil
	var fatal error
	outcomes := v.dispatcher.Start(ctx, jobs...)
	for i, started := range outcomes {
		switch {
		case started.Err == nil:
			events = append(events, run.PaneOpened{Dispatch: starts[i].Name, Pane: storedPane(started.Pane), Fallback: started.Fallback})
		case errors.Is(started.Err, panes.ErrDenied), disk.Full(started.Err), ctx.Err() != nil:
			fatal = started.Err
		default:
			events = append(events, run.DispatchEnded{Dispatch: starts[i].Name, Result: run.Result{Failure: schemas.FailureNotRun, Reason: started.Err.Error()}})
		}
	}
	if err := cmp.Or(v.record(events...), fatal); err != nil {
		return err
	}
	for i, started := range outcomes {
		if started.Err == nil {
			v.watchDispatch(ctx, starts[i])
		}
	}
	return nil
}

// prepare writes the files that a dispatch reads, and returns its job.
func (v *supervisor) prepare(d run.DispatchStarted, shared prompts.Context) (dispatch.Job, error) {
	s := v.State()
	worker, _ := s.Worker(d.Worker)
	assignment := v.assign(worker)
	configured := v.Config.Providers[worker.Provider]

	job := v.job(d)
	job.Provider = provider.Spec{Name: worker.Provider, Model: worker.Model, Command: configured.Command, TTY: configured.TTY}
	job.Dir = v.tree.Dir
	if w := assignment.Workshop; w != nil {
		job.Dir, job.Write, job.GitDirs, job.Env = w.Dir, true, w.GitDirs, w.Env
	}
	job.Prompt = v.Dir().Path("prompts", d.Name+".md")
	job.Schema, job.Input = filepath.Join(job.Home, "schema.json"), filepath.Join(job.Home, "input.json")

	shared.Write, shared.Attachments = job.Write, assignment.Attachments
	for _, earlier := range s.Attempts(d.Batch, d.Worker) {
		if d.Repair && earlier.Failure == schemas.FailureInvalid {
			shared.Faults, shared.Refused = earlier.Faults, earlier.Refused
		}
	}
	prompt := prompts.Prompt{Context: shared, Duty: cmp.Or(assignment.Duty, v.taskType.duty(worker.Role)), Data: assignment.Data, Schema: v.schema}
	words, err := prompt.Text()
	if err != nil {
		return job, err
	}
	input, err := prompt.Input()
	if err != nil {
		return job, err
	}
	return job, cmp.Or(
		disk.Write(job.Prompt, []byte(v.Redact(string(words)))),
		disk.Write(job.Input, []byte(v.Redact(string(input)))),
		disk.Write(job.Schema, JSON(v.schema)))
}

// promptContext gathers what the run and its task know at this moment.
func (l *Lead) promptContext(step schemas.Step) prompts.Context {
	s := l.State()
	shared := prompts.Context{
		Task: s.Task, TaskType: s.Type, Step: step, Brief: s.Brief, Folder: s.Folder, Language: s.Request.Language,
		Knowledge: l.Store.Knowledge(s.Task), Notes: s.Notes,
	}
	for _, earlier := range l.History {
		if latest, ok := l.History.Latest(earlier.Type); ok && latest.Ref == earlier.Ref {
			shared.Earlier = append(shared.Earlier, prompts.Earlier{
				TaskType: earlier.Type, Verdict: earlier.Outcome.Verdict, Summary: earlier.Outcome.Summary,
				Upheld: upheldTitles(earlier), Body: earlier.Outcome.Body,
			})
		}
	}
	for _, c := range s.Clarifications {
		if c.Scope != schemas.ScopeRun && c.Status != schemas.Obsolete {
			shared.Clarifications = append(shared.Clarifications, prompts.Clarification{
				ID: c.ID, Statement: c.Statement, Answer: c.Answer, Picked: c.Picked, Disposition: c.Disposition,
			})
		}
	}
	return shared
}

func (v *supervisor) watchDispatch(ctx context.Context, d run.DispatchStarted) {
	v.spawn(&v.watchers, func() {
		if err := v.collect(ctx, d); err != nil {
			v.fail(err)
		}
	})
}

// collect waits for a dispatch's result, checks its answer, and journals it.
func (v *supervisor) collect(ctx context.Context, d run.DispatchStarted) error {
	reported, err := v.outcome(ctx, d)
	if err != nil {
		return err
	}
	result := v.result(d, reported)
	switch worker, _ := v.State().Worker(d.Worker); result.Failure {
	case "":
		if result.Answer, result.Faults = v.check(v.withoutUnasked(worker, reported.Answer)); len(result.Faults) > 0 {
			result.Failure, result.Reason = schemas.FailureInvalid, "its answer was invalid: "+strings.Join(result.Faults, "; ")
		}
	case schemas.FailureInvalid:
		result.Faults = []string{result.Reason}
	default:
	}
	if len(result.Faults) > 0 {
		result.Refused = text.Head(reported.Answer, longestRefused)
	}
	return v.record(run.DispatchEnded{Dispatch: d.Name, Result: result})
}

// outcome waits for a launcher's report. A failure that comes of the lead's own trouble is not put down to the worker:
// the run halts with the dispatch still open, and a resume runs it again.
func (l *Lead) outcome(ctx context.Context, d run.DispatchStarted) (dispatch.Result, error) {
	job := l.job(d)
	reported, err := l.dispatcher.Wait(ctx, job)
	if err == nil && reported.Failure == schemas.FailureLost {
		err = disk.Room(job.Home)
	}
	return reported, cmp.Or(context.Cause(ctx), err)
}

// result returns a launcher's report as it is journaled, without the answer, and priced if the CLI left that out.
func (l *Lead) result(d run.DispatchStarted, r dispatch.Result) run.Result {
	if worker, _ := l.State().Worker(d.Worker); r.Usage.Cost == nil && r.Usage.Tokens() > 0 && !r.Usage.Unpriced {
		r.Usage.Cost = cmp.Or(l.Config.Cost(worker.Provider, worker.Model, r.Usage), l.Config.Cost(worker.Provider, r.Model, r.Usage))
	}
	return run.Result{
		Failure: r.Failure, Reason: r.Reason, ExitCode: r.ExitCode, Output: r.Output,
		Commands: r.Commands, Model: r.Model, Usage: r.Usage, Waited: r.Waited,
	}
}

// dismissWorkers ends what is running, as interrupted so that a resume runs it again, and closes the run's panes.
func (l *Lead) dismissWorkers(ctx context.Context) error {
	running := slices.DeleteFunc(slices.Clone(l.State().Dispatches), func(d run.Dispatch) bool { return !d.Running() })
	for _, d := range running {
		_ = l.dispatcher.Stop(l.job(d.DispatchStarted)) // closing its pane, below, ends it as well
	}
	var events []run.Event
	for _, d := range running {
		// A result that came in just in time stays on disk, for the next lead to check and keep.
		if reported, err := l.dispatcher.Wait(ctx, l.job(d.DispatchStarted)); err == nil && reported.Failure != "" {
			reported.Failure, reported.Reason = schemas.FailureLost, "it was stopped with the run"
			events = append(events, run.DispatchEnded{Dispatch: d.Name, Result: l.result(d.DispatchStarted, reported)})
		}
	}
	reclaimed, err := l.closePanes(ctx, l.panesOf(func(run.Dispatch) bool { return true }))
	_, strayErr := l.dispatcher.Reclaim(ctx, l.dispatcher.Strays(ctx))
	return errors.Join(err, strayErr, l.record(append(events, reclaimed)...))
}
