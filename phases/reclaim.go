package phases

import (
	"context"
	"slices"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/panes"
)

func storedPane(p panes.Pane) run.Pane {
	return run.Pane{Backend: string(p.Kind), ID: p.ID, Server: p.Server}
}

func paneOf(d run.Dispatch) panes.Pane {
	return panes.Pane{Kind: panes.Kind(d.Pane.Backend), ID: d.Pane.ID, Server: d.Pane.Server, Name: d.Name}
}

// panesOf returns the recorded panes of the dispatches that match.
func (l *Lead) panesOf(match func(run.Dispatch) bool) []panes.Pane {
	var matching []panes.Pane
	for _, d := range l.State().Dispatches {
		if d.Pane != nil && match(d) {
			matching = append(matching, paneOf(d))
		}
	}
	return matching
}

func (l *Lead) endedPanes() []panes.Pane {
	return l.panesOf(func(d run.Dispatch) bool { return !d.Running() })
}

// idlePanes also has those whose worker ended while the run had no lead to journal it.
func (l *Lead) idlePanes() []panes.Pane {
	return l.panesOf(func(d run.Dispatch) bool {
		return !d.Running() || dispatch.Probe(l.job(d.DispatchStarted)) != dispatch.Running
	})
}

func (l *Lead) closePanes(ctx context.Context, ps []panes.Pane) (run.Reclaimed, error) {
	count, err := l.dispatcher.Reclaim(ctx, ps)
	reclaimed := run.Reclaimed{Count: count}
	if err == nil {
		for _, p := range ps {
			reclaimed.Dispatches = append(reclaimed.Dispatches, p.Name)
		}
	}
	return reclaimed, err
}

// reclaim closes the panes of ended dispatches, at the boundary before a batch.
func (l *Lead) reclaim(ctx context.Context, batch string) error {
	key := "reclaim/" + batch
	if l.State().Has(key) {
		return nil
	}
	reclaimed, err := l.closePanes(ctx, l.endedPanes())
	if err := l.noticeUnclosed(ctx, err); err != nil {
		return err
	}
	reclaimed.Boundary = true
	return l.once(key, reclaimed)
}

// A pane that will not close is no reason to give up a run. It stays on record, for the next reclaim.
func (l *Lead) noticeUnclosed(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return l.Notice("Some panes could not be closed: %v. `okstra reclaim %s` tries again.", err, l.journal.Ref.Task)
}

// adoptPanes records the panes that an earlier lead opened for a batch and did not live to journal.
func (l *Lead) adoptPanes(ctx context.Context, batch string) error {
	s := l.State()
	unrecorded := func(d run.Dispatch) bool { return d.Batch == batch && d.Running() && d.Pane == nil }
	if !slices.ContainsFunc(s.Dispatches, unrecorded) {
		return nil
	}
	var events []run.Event
	for _, p := range l.dispatcher.Strays(ctx) {
		if d, ok := s.Dispatch(p.Name); ok && unrecorded(d) {
			events = append(events, run.PaneOpened{Dispatch: d.Name, Pane: storedPane(p)})
		}
	}
	return l.record(events...)
}

// teardown keeps or cleans the panes that are left once the report is saved.
func (l *Lead) teardown(ctx context.Context) error {
	left := l.dispatcher.Open(ctx, l.endedPanes())
	if len(left) == 0 {
		return nil
	}
	if l.State().Teardown == "" {
		if err := l.chooseTeardown(ctx, left); err != nil {
			return err
		}
	}
	if l.State().Teardown == run.TeardownKeep {
		return nil
	}
	reclaimed, err := l.closePanes(ctx, l.endedPanes())
	if err := l.noticeUnclosed(ctx, err); err != nil {
		return err
	}
	return l.record(reclaimed)
}

func (l *Lead) chooseTeardown(ctx context.Context, left []panes.Pane) error {
	s := l.State()
	switch choice := s.Request.Teardown; {
	case choice == run.TeardownKeep, choice == run.TeardownClean:
		return l.record(run.TeardownChosen{Choice: choice})
	case s.Outcome.Then != nil: // the next run of a chain is about to need the room
		return l.record(run.TeardownChosen{Choice: run.TeardownClean})
	}
	var asked run.TeardownAsked
	for _, p := range left {
		d, _ := s.Dispatch(p.Name)
		asked.Workers = append(asked.Workers, d.Worker)
	}
	if err := l.record(asked); err != nil {
		return err
	}
	if err := l.attend(ctx, run.Need{Kind: run.NeedTeardown}); err != nil {
		return err
	}
	return l.until(ctx, func(s run.State) bool { return s.Teardown != "" })
}
