// Package supervisor runs a lead's processes: it starts batches of workers and the lead's own commands,
// adopts those of an earlier lead, repairs and retries, and closes their panes.
package supervisor

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/panes"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

const (
	defaultTimeout = 30 * time.Minute
	defaultStall   = 5 * time.Minute
	// HaltPatience is how long a halting lead waits for its workers to end and their panes to close.
	HaltPatience = 15 * time.Second
)

// A Supervisor serves one lead.
type Supervisor struct {
	// Earlier counts the dispatches that the run had before this lead.
	Earlier int
	// Woken says that the lead goes on where one parked the run, so a question about a limit still stands.
	Woken bool

	journal    *recorder.Recorder
	asker      *questions.Asker
	config     config.Config
	backend    panes.Backend
	dispatcher *dispatch.Dispatcher
	// stopped has the keys of the commands that the operator has stopped under this lead.
	stopped sync.Map
	queue   queue
}

// New returns the supervisor of a run that has started. Of the config it reads the prices, `stall`, and whether the sandbox is off.
func New(journal *recorder.Recorder, asker *questions.Asker, cfg config.Config, backend panes.Backend) *Supervisor {
	_ = os.Remove(journal.Dir().Pulse(run.LeadID)) // a lead that was killed may have left one
	s := journal.State()
	return &Supervisor{Earlier: len(s.Dispatches), journal: journal, asker: asker, config: cfg, backend: backend, dispatcher: dispatch.New(backend, s.Owner)}
}

// Detach has the workers go on in ptys when their panes are gone, since nobody is there to resume the run.
func (v *Supervisor) Detach() { v.dispatcher.Detach() }

// Idle reports whether a new lead could take the place of this one with nothing lost: no process runs or is due, and none that the operator stopped would run again.
func (v *Supervisor) Idle(s run.State) bool {
	for range v.stopped.Range {
		return false
	}
	return !slices.ContainsFunc(s.Dispatches, func(d run.Dispatch) bool { return d.Running() || time.Now().Before(d.RetryAt) })
}

// job returns what is enough to find a dispatch's launcher, also one that an earlier lead started.
func (v *Supervisor) job(d run.DispatchStarted) dispatch.Job {
	return dispatch.Job{
		Name: d.Name, Worker: d.Worker, Step: string(d.Step),
		Home: filepath.Join(v.journal.Dir().Workers(), d.Name), Log: v.journal.Dir().Log(d.Worker), Pulse: v.journal.Dir().Pulse(d.PulseName()),
		Timeout: cmp.Or(v.journal.State().Request.Timeout, defaultTimeout), Secrets: v.journal.Copied,
	}
}

func (v *Supervisor) stall() time.Duration { return cmp.Or(v.config.Stall, defaultStall) }

// EndOrphans ends what the workers of a task's other runs have left running when both their lead and their
// launcher were killed. Nothing would ever read their results, and they may still be writing to a worktree.
func (v *Supervisor) EndOrphans(others []run.State) {
	st := v.journal.Store
	for _, s := range others {
		for _, d := range s.Dispatches {
			job := dispatch.Job{Name: d.Name, Home: filepath.Join(st.Dir(s.Ref).Workers(), d.Name)}
			if d.Running() && !st.Live(s.Ref) && dispatch.Probe(job) == dispatch.Absent {
				dispatch.New(v.backend, s.Owner).Sweep(job)
			}
		}
	}
}

// Focus goes to a worker's pane.
func (v *Supervisor) Focus(ctx context.Context, worker string) error {
	d, _ := v.journal.State().Latest(worker)
	return v.dispatcher.Focus(ctx, paneOf(d))
}

// Dismiss ends what is running, as interrupted so that a resume runs it again, and closes the run's panes.
func (v *Supervisor) Dismiss(ctx context.Context) error {
	running := list.Where(v.journal.State().Dispatches, run.Dispatch.Running)
	for _, d := range running {
		_ = v.dispatcher.Stop(v.job(d.DispatchStarted)) // closing its pane, below, ends it as well
	}
	var events []run.Event
	for _, d := range running {
		// A result that came in just in time stays on disk, for the next lead to check and keep.
		if reported, err := v.dispatcher.Wait(ctx, v.job(d.DispatchStarted)); err == nil && reported.Failure != "" {
			reported.Failure, reported.Reason = schemas.FailureLost, "it was stopped with the run"
			events = append(events, run.DispatchEnded{Dispatch: d.Name, Result: v.result(d.DispatchStarted, reported)})
		}
	}
	reclaimed, err := v.closePanes(ctx, v.panesOf(func(run.Dispatch) bool { return true }))
	_, strayErr := v.dispatcher.Reclaim(ctx, v.dispatcher.Strays(ctx))
	return errors.Join(err, strayErr, v.journal.Record(append(events, reclaimed)...))
}
