package phases

import (
	"context"
	"fmt"

	"okstra/internal/run"
	"okstra/schemas"
)

// Command runs a shell command in dir, live in the lead's own tile, once for each key, which must be fit for a file name.
// Whatever its exit code, it has a Failure only if it did not run to its end, as after a timeout.
func (l *Lead) Command(ctx context.Context, key, dir, command string) (run.Result, error) {
	for fresh := false; ; {
		attempts := l.State().Attempts(key, run.LeadID)
		var last run.Dispatch
		if len(attempts) > 0 {
			last = attempts[len(attempts)-1]
		}
		var err error
		switch {
		case last.Running():
			err = l.collectCommand(ctx, last.DispatchStarted)
		case len(attempts) > 0 && (fresh || last.Failure != schemas.FailureLost):
			return last.Result, nil
		default:
			fresh = true
			name := fmt.Sprintf("%s.%s.%d", key, run.LeadID, len(attempts)+1)
			err = l.startCommand(ctx, dir, run.DispatchStarted{Name: name, Batch: key, Worker: run.LeadID, Step: schemas.StepCommand, Command: command})
		}
		if err != nil {
			return run.Result{}, err
		}
	}
}

func (l *Lead) startCommand(ctx context.Context, dir string, d run.DispatchStarted) error {
	job := l.job(d)
	job.Dir, job.Shell, d.Command = dir, d.Command, l.Redact(d.Command)
	if err := l.record(d); err != nil {
		return err
	}
	return l.dispatcher.Start(ctx, job)[0].Err
}

func (l *Lead) collectCommand(ctx context.Context, d run.DispatchStarted) error {
	reported, err := l.outcome(ctx, d)
	if err != nil {
		return err
	}
	return l.record(run.DispatchEnded{Dispatch: d.Name, Result: l.result(d, reported)})
}
