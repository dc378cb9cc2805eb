package supervisor

import (
	"context"
	"errors"
	"fmt"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

// Command runs a shell command in dir, once for each name, folder and command: all three are in its key,
// so that no command is ever credited with the result of another.
func (v *Supervisor) Command(ctx context.Context, name, dir, command string) (run.Result, error) {
	return v.CommandWith(ctx, name, dir, command, func(*dispatch.Job) error { return nil })
}

// CommandWith is [Supervisor.Command] for a job that prepare changes before it starts.
func (v *Supervisor) CommandWith(ctx context.Context, name, dir, command string, prepare func(*dispatch.Job) error) (run.Result, error) {
	key := name + "-" + text.Digest(dir+"\x00"+command)
	for fresh := false; ; {
		attempts := v.journal.State().Attempts(key, run.LeadID)
		var last run.Dispatch
		if len(attempts) > 0 {
			last = attempts[len(attempts)-1]
		}
		var err error
		switch {
		case last.Running():
			err = v.collectCommand(ctx, last.DispatchStarted)
		case len(attempts) > 0 && last.Failure != schemas.FailureLost:
			return last.Result, nil
		case fresh:
			return run.Result{}, interrupted("`"+last.Command+"`", last.Reason)
		default:
			fresh = true
			attempt := fmt.Sprintf("%s.%s.%d", key, run.LeadID, len(attempts)+1)
			err = v.startCommand(ctx, dir, run.DispatchStarted{Name: attempt, Batch: key, Worker: run.LeadID, Step: schemas.StepCommand, Command: command}, prepare)
		}
		if err != nil {
			return run.Result{}, err
		}
	}
}

func (v *Supervisor) startCommand(ctx context.Context, dir string, d run.DispatchStarted, prepare func(*dispatch.Job) error) error {
	job := v.job(d)
	job.Dir, job.Shell, d.Command = dir, d.Command, v.journal.Redact(d.Command)
	if err := prepare(&job); err != nil {
		return err
	}
	if err := v.journal.Record(d); err != nil {
		return err
	}
	if err := v.dispatcher.Start(ctx, job)[0].Err; !errors.Is(err, dispatch.ErrEndedEarly) {
		return err
	}
	return nil // it is collected as lost
}

func (v *Supervisor) collectCommand(ctx context.Context, d run.DispatchStarted) error {
	reported, err := v.outcome(ctx, d)
	if err != nil {
		return err
	}
	return v.journal.Record(run.DispatchEnded{Dispatch: d.Name, Result: v.result(d, reported)})
}

// EndCommands ends the lead's own commands that an earlier workflow left running, since nothing will ask for their results.
func (v *Supervisor) EndCommands(ctx context.Context) error {
	for _, d := range v.journal.State().Dispatches {
		if d.Worker != run.LeadID || !d.Running() {
			continue
		}
		_ = v.dispatcher.Stop(v.job(d.DispatchStarted)) // it may have ended long ago
		if err := v.collectCommand(ctx, d.DispatchStarted); err != nil {
			return err
		}
	}
	return nil
}
