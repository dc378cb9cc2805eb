package supervisor

import (
	"context"
	"slices"

	"okstra/dispatch"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/panes"
	"okstra/phases/internal/route"
)

func storedPane(p panes.Pane) run.Pane {
	return run.Pane{Backend: string(p.Kind), ID: p.ID, Server: p.Server}
}

func paneOf(d run.Dispatch) panes.Pane {
	return panes.Pane{Kind: panes.Kind(d.Pane.Backend), ID: d.Pane.ID, Server: d.Pane.Server, Name: d.Name}
}

// panesOf returns the recorded panes of the dispatches that match.
func (v *Supervisor) panesOf(match func(run.Dispatch) bool) []panes.Pane {
	return list.Map(list.Where(v.journal.State().Dispatches, func(d run.Dispatch) bool { return d.Pane != nil && match(d) }), paneOf)
}

func (v *Supervisor) endedPanes() []panes.Pane {
	return v.panesOf(func(d run.Dispatch) bool { return !d.Running() })
}

// idlePanes also has those whose worker ended while the run had no lead to journal it.
func (v *Supervisor) idlePanes() []panes.Pane {
	return v.panesOf(func(d run.Dispatch) bool {
		return !d.Running() || dispatch.Probe(v.job(d.DispatchStarted)) != dispatch.Running
	})
}

func (v *Supervisor) closePanes(ctx context.Context, ps []panes.Pane) (run.Reclaimed, error) {
	count, err := v.dispatcher.Reclaim(ctx, ps)
	reclaimed := run.Reclaimed{Count: count}
	if err == nil {
		for _, p := range ps {
			reclaimed.Dispatches = append(reclaimed.Dispatches, p.Name)
		}
	}
	return reclaimed, err
}

// ReclaimIdle closes the panes of workers that have ended, and counts them.
func (v *Supervisor) ReclaimIdle(ctx context.Context) (closed int, err error) {
	reclaimed, err := v.closePanes(ctx, v.idlePanes())
	if err != nil || len(reclaimed.Dispatches) == 0 {
		return reclaimed.Count, err
	}
	return reclaimed.Count, v.journal.Record(reclaimed)
}

// reclaim closes the panes of ended dispatches, at the boundary before a batch.
func (v *Supervisor) reclaim(ctx context.Context, batch string) error {
	key := "reclaim/" + batch
	if v.journal.State().Has(key) {
		return nil
	}
	reclaimed, err := v.closePanes(ctx, v.endedPanes())
	if err := v.noticeUnclosed(ctx, err); err != nil {
		return err
	}
	reclaimed.Boundary = true
	return v.journal.Once(key, reclaimed)
}

// A pane that will not close is no reason to give up a run. It stays on record, for the next reclaim.
func (v *Supervisor) noticeUnclosed(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return v.journal.Notice("Some panes could not be closed: %v. `okstra reclaim %s` tries again.", err, v.journal.Ref().Task)
}

// adoptPanes records the panes that an earlier lead opened for a batch and did not live to journal.
func (v *Supervisor) adoptPanes(ctx context.Context, batch string) error {
	s := v.journal.State()
	unrecorded := func(d run.Dispatch) bool { return d.Batch == batch && d.Running() && d.Pane == nil }
	if !slices.ContainsFunc(s.Dispatches, unrecorded) {
		return nil
	}
	var events []run.Event
	for _, p := range v.dispatcher.Strays(ctx) {
		if d, ok := s.Dispatch(p.Name); ok && unrecorded(d) {
			events = append(events, run.PaneOpened{Dispatch: d.Name, Pane: storedPane(p)})
		}
	}
	return v.journal.Record(events...)
}

// Teardown closes the panes that are left, if that has been chosen.
func (v *Supervisor) Teardown(ctx context.Context) error {
	if v.journal.State().Teardown != run.TeardownClean || len(v.endedPanes()) == 0 {
		return nil
	}
	reclaimed, err := v.closePanes(ctx, v.endedPanes())
	if err := v.noticeUnclosed(ctx, err); err != nil {
		return err
	}
	return v.journal.Record(reclaimed)
}

// ChooseTeardown settles what becomes of the panes that are left once the report is saved, or else asks. It waits for no answer.
func (v *Supervisor) ChooseTeardown(ctx context.Context) error {
	s, left := v.journal.State(), v.dispatcher.Open(ctx, v.endedPanes())
	switch choice := s.Request.Teardown; {
	case len(left) == 0, s.Teardown != "":
		return nil
	case v.chainGoesOn(s):
		return v.journal.Record(run.TeardownChosen{Choice: run.TeardownClean})
	case choice == run.TeardownKeep, choice == run.TeardownClean:
		return v.journal.Record(run.TeardownChosen{Choice: choice})
	case s.Outcome.Then != nil: // the next run of a chain is about to need the room
		return v.journal.Record(run.TeardownChosen{Choice: run.TeardownClean})
	}
	if !slices.ContainsFunc(left, func(p panes.Pane) bool { return p.Kind != panes.Pty }) { // those show nothing that the tiles do not
		return v.journal.Record(run.TeardownChosen{Choice: run.TeardownClean})
	}
	var asked run.TeardownAsked
	for _, p := range left {
		d, _ := s.Dispatch(p.Name)
		asked.Workers = append(asked.Workers, d.Worker)
	}
	if err := v.journal.Record(asked); err != nil {
		return err
	}
	return v.asker.Tell(ctx, run.Need{Kind: run.NeedTeardown})
}

// chainGoesOn reports whether a later run of the task's chain will have panes, so that these are not its last.
func (v *Supervisor) chainGoesOn(s run.State) bool {
	task, _ := v.journal.Store.Task(s.Task) // a task that cannot be read has no chain
	if task.Chain == nil {
		return false
	}
	s.Finished, s.Status = true, s.Outcome.Status
	task.Put(s.Summary())
	step, _ := next.Unattended(task.Runs, task.Suggested, task.Chain.Since)
	return step.Kind != next.Done && step.Kind != next.Stuck && (step.Kind != next.Start || step.Type != route.Handoff)
}

// Left returns the workers that still run, and counts the open panes of those that have ended.
func (v *Supervisor) Left(ctx context.Context) (workers []string, idlePanes int) {
	for _, d := range v.journal.State().Dispatches {
		if d.Running() && dispatch.Probe(v.job(d.DispatchStarted)) == dispatch.Running {
			workers = append(workers, d.Worker)
		}
	}
	return workers, len(v.dispatcher.Open(ctx, v.idlePanes()))
}
