package dispatch

import (
	"cmp"
	"context"
	"os"

	"okstra/dispatch/provider"
	"okstra/internal/services"
	"okstra/schemas"
)

// withServices starts the job's services, tells the invocation where they are, and ends them once run has returned.
// What goes wrong with them is never put down to the job.
func (l *launcher) withServices(in provider.Invocation, run func(provider.Invocation) Result) Result {
	plan := l.job.Services
	if plan == nil {
		return run(in)
	}
	l.tile.show("starting its services")
	l.tile.flush()
	ctx, started := context.WithCancel(context.Background())
	signalled := make(chan os.Signal)
	go func() {
		defer close(signalled)
		select {
		case sig := <-l.signals:
			started()
			signalled <- sig
		case <-ctx.Done():
		}
	}()
	set, err := services.Start(ctx, *plan, l.operators)
	started()
	env, unknown := set.Admit(in.Policy)

	result := Result{ExitCode: noExitCode}
	switch sig, err := <-signalled, cmp.Or(err, unknown); {
	case sig != nil:
		l.hungUp = sig != stopSignal
		result.Failure, result.Reason = interruption(sig)
	case err == nil:
		in.Set = append(in.Set, env...)
		result = run(in)
	case l.job.Shell == "": // a writer can do its work without them
		l.tile.show("okstra: " + err.Error())
		result = run(in)
	case plan.Optional:
		result.Failure, result.Reason = schemas.FailureNotRun, err.Error()
	default: // as a lost job, it is run again after a resume
		result.Failure, result.Reason, result.Unserved = schemas.FailureLost, err.Error(), true
	}
	if err := set.End(); err != nil && l.job.Shell != "" && result.Failure == "" && result.ExitCode != 0 {
		result.Failure, result.Reason = schemas.FailureNotRun, err.Error()
	}
	return result
}
