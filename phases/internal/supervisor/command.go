package supervisor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// Command runs a shell command once for each key, which must be fit for a file name, and adopts one that an earlier lead started.
// Prepare fills in the job, and is called only if that has to start. It must ask [Supervisor.AskForHost].
// Commands with different keys may run at once. One that the operator stops gives a [StoppedError], until the run is resumed.
func (v *Supervisor) Command(ctx context.Context, key string, prepare func(*run.DispatchStarted, *dispatch.Job) error) (run.Dispatch, error) {
	for fresh := false; ; {
		last, tried := v.journal.State().LastAttempt(key, run.LeadID)
		_, justStopped := v.stopped.Load(key)
		var err error
		switch {
		case last.Running():
			err = v.collectCommand(ctx, last.DispatchStarted)
		case justStopped:
			return run.Dispatch{}, &StoppedError{Command: last.Gist(), task: v.journal.Ref().Task}
		case tried && last.Failure != schemas.FailureLost && last.Failure != schemas.FailureStopped:
			return last, nil
		case fresh:
			return run.Dispatch{}, interrupted("`"+last.Command+"`", last.Reason)
		default:
			fresh = true
			attempt := fmt.Sprintf("%s.%s.%d", key, run.LeadID, len(v.journal.State().Attempts(key, run.LeadID))+1)
			err = v.startCommand(ctx, run.DispatchStarted{Name: attempt, Batch: key, Worker: run.LeadID, Step: schemas.StepCommand}, prepare)
		}
		if err != nil {
			return run.Dispatch{}, err
		}
	}
}

// Report returns what the tests of a command that has ended did. Of one that an older okstra ran, there is only the end of its output to read.
func (v *Supervisor) Report(d run.Dispatch) testoutput.Report {
	if report, ok := v.job(d.DispatchStarted).Report(); ok {
		return report
	}
	report := testoutput.Parse(d.Output)
	report.Named = false
	return report
}

// Recall journals under key a result that d says is remembered, so that [Supervisor.Command] starts nothing.
func (v *Supervisor) Recall(key string, d run.DispatchStarted, result run.Result, report *testoutput.Report) error {
	d.Name, d.Batch, d.Worker, d.Step, d.Command = key+"."+run.LeadID+".1", key, run.LeadID, schemas.StepCommand, v.journal.Redact(d.Command)
	if report != nil {
		if err := v.job(d).SaveReport(*report); err != nil {
			return err
		}
	}
	v.Log(fmt.Sprintf("$ %s\nexit %d (not run again: remembered from %s, %s)", d.Command, result.ExitCode, d.Remembered.Run, d.Remembered.At.Local().Format("2 Jan 15:04")))
	return v.journal.Record(d, run.DispatchEnded{Dispatch: d.Name, Result: result})
}

// Log adds lines to the lead's log.
func (v *Supervisor) Log(lines string) {
	dispatch.Log(v.journal.Dir().Log(run.LeadID), text.Clean(lines))
}

func (v *Supervisor) startCommand(ctx context.Context, d run.DispatchStarted, prepare func(*run.DispatchStarted, *dispatch.Job) error) error {
	job := v.job(d)
	if err := prepare(&d, &job); err != nil {
		return err
	}
	d.Command = v.journal.Redact(job.Shell)
	if err := v.journal.Record(d); err != nil {
		return err
	}
	if err := v.dispatcher.Start(ctx, job)[0].Err; !errors.Is(err, dispatch.ErrEndedEarly) {
		return err
	}
	return nil // it is collected as lost
}

func (v *Supervisor) collectCommand(ctx context.Context, d run.DispatchStarted) error {
	watching, done := context.WithCancel(ctx)
	var watcher sync.WaitGroup
	watcher.Go(func() { v.stopWhenOrdered(watching, d) })
	reported, err := v.outcome(ctx, d)
	done()
	watcher.Wait()
	if err != nil {
		return err
	}
	_ = os.Remove(v.job(d).Pulse) // there may be none
	if reported.Failure == schemas.FailureStopped {
		v.stopped.Store(d.Batch, true)
	}
	if now, _ := v.journal.State().Dispatch(d.Name); now.Stop && reported.Failure == schemas.FailureStopped {
		if err := v.journal.Notice("You stopped `%s`. It counts neither for the code nor against it.", d.Gist()); err != nil {
			return err
		}
	}
	if reported.Lingered {
		if err := v.journal.Notice("worktree.setup left a process running, which okstra ended. If the tests need a server, name it under `services` in the config."); err != nil {
			return err
		}
	}
	if err := v.journal.Record(run.DispatchEnded{Dispatch: d.Name, Result: v.result(d, reported)}); err != nil || !reported.Unserved {
		return err
	}
	return &UnservedError{d.Command, reported.Reason}
}

func (v *Supervisor) stopWhenOrdered(ctx context.Context, d run.DispatchStarted) {
	ordered := func(s run.State) bool {
		now, _ := s.LastAttempt(d.Batch, run.LeadID)
		return now.Stop
	}
	if v.journal.Until(ctx, ordered) == nil {
		_ = v.dispatcher.Stop(v.job(d)) // it may have just ended by itself
	}
}

// A StoppedError stands for the result of a command that the operator stopped, so that nobody can take that for evidence.
// A caller that can do without the result goes on. Otherwise the run pauses.
type StoppedError struct{ Command, task string }

func (e *StoppedError) Error() string { return e.Unwrap().Error() }

func (e *StoppedError) Unwrap() error {
	return run.Refuse(schemas.AwaitingInput, "You stopped `%s`, which the run cannot do without. To run it again: okstra resume %s", e.Command, e.task)
}

// An UnservedError says that a command's services did not start. Whoever asks for it next has it tried again.
type UnservedError struct{ Command, Reason string }

func (e *UnservedError) Error() string { return e.Reason }

// EndCommands ends the commands that an earlier lead left running, when nothing will ask for their results.
func (v *Supervisor) EndCommands(ctx context.Context) error {
	for _, d := range v.journal.State().Dispatches {
		if d.Worker != run.LeadID || !d.Running() {
			continue
		}
		_ = v.dispatcher.Stop(v.job(d.DispatchStarted)) // it may have ended long ago
		if err := v.collectCommand(ctx, d.DispatchStarted); err != nil && !errors.As(err, new(*UnservedError)) {
			return err
		}
	}
	return nil
}
