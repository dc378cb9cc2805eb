package tui

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/logs"
)

// The runScreen shows one run: its tiles while it goes, and its report once it has one.
type runScreen struct {
	*console
	ref  run.Ref
	stop context.CancelFunc

	state  run.State
	loaded bool
	// version counts the states that have come, so that what is drawn from one can be kept.
	version int
	// fault says why the run, or its logs, cannot be followed.
	fault  string
	output map[string]logs.Live
	// wanted is the need that the operator came here for, and offered has those whose modal has been open.
	wanted  *run.Need
	offered map[needKey]bool

	// tiles has the workers that have been called on, and waiting the others.
	tiles   []*tile
	waiting []string
	cursor  layout.List
	columns int

	// flipped shows the tiles though there is a report.
	flipped bool
	pager   layout.Pager
	report  layout.Memo[drawKey, []string]
	chrome  layout.Memo[drawKey, chrome]
}

// A drawKey is all that a text made from a run's state depends on.
type drawKey struct {
	version, width, height int
	dark                   bool
}

func (r *runScreen) drawKey(width, height int) drawKey {
	return drawKey{r.version, width, height, r.theme.Dark}
}

// show puts a run on screen, in place of any other.
func (c *console) show(ref run.Ref) {
	for c.shown != nil || c.screen() == view(startScreen{c}) {
		c.back()
	}
	r, ctx := c.newRunScreen(ref)
	c.last, c.upNext = ref, nil
	follow(ctx, c, c.Store.Follow(ctx, ref), r.setState)
	follow(ctx, c, logs.Follow(ctx, c.Store.Dir(ref)), r.setOutput)
}

func (c *console) showFeed() {
	r, ctx := c.newRunScreen(run.Ref{})
	follow(ctx, c, c.Feed, r.setState)
}

func (c *console) newRunScreen(ref run.Ref) (*runScreen, context.Context) {
	ctx, stop := context.WithCancel(c.following)
	c.shown = &runScreen{console: c, ref: ref, stop: stop, output: map[string]logs.Live{}, offered: map[needKey]bool{}}
	c.push(c.shown)
	return c.shown, ctx
}

func (r *runScreen) setState(state run.State, err error) {
	r.version++
	if err != nil {
		r.fault = err.Error()
		return
	}
	if r.Feed != nil {
		r.ref = state.Ref
	}
	first := !r.loaded
	r.state, r.loaded = state, true
	r.seatWorkers()
	r.refreshInbox(!first)
	r.openWanted()
}

func (r *runScreen) setOutput(news map[string]logs.Live, err error) {
	if err != nil && r.fault == "" {
		r.fault = "The tiles cannot follow the workers: " + err.Error()
		r.version++
	}
	maps.Copy(r.output, news)
}

// seatWorkers gives a tile to each worker that has been called on, or is about to be.
func (r *runScreen) seatWorkers() {
	s, selected := r.state, r.selected()
	r.tiles, r.waiting = nil, nil
	for _, w := range s.Workers {
		d, called := s.Latest(w.ID)
		called = called || slices.ContainsFunc(s.Batches, func(b run.Batch) bool { return slices.Contains(b.Workers, w.ID) })
		if !called && w.Role != s.Workers[0].Role {
			r.waiting = append(r.waiting, text.Line(w.ID))
			continue
		}
		if selected != nil && selected.worker.ID == w.ID {
			r.cursor.At = len(r.tiles)
		}
		r.tiles = append(r.tiles, &tile{run: r, worker: w, dispatch: d, spent: s.Usage(w.ID).Tokens()})
	}
	r.cursor.Resize(len(r.tiles))
}

func (r *runScreen) selected() *tile {
	if len(r.tiles) == 0 {
		return nil
	}
	return r.tiles[r.cursor.At]
}

func (r *runScreen) live() bool { return r.state.Status == schemas.Running }

func (r *runScreen) reporting() bool { return r.state.Outcome != nil && !r.flipped && r.Feed == nil }

func (r *runScreen) actions() []action {
	if r.Feed != nil {
		return []action{onKey(keys.Move, r.pager.Move).as("scroll").shownIf(r.pager.Scrolls())}
	}
	actions := r.stepActions()
	if r.flipped {
		actions = append(actions, on(keys.Flip, r.flip).as("report"))
	}
	if r.state.Plan() != nil {
		actions = append(actions, on(keys.Plan, func() { r.open(r.modalFor(run.Need{Kind: run.NeedApproval})) }))
	}
	if !r.reporting() && len(r.tiles) > 0 {
		actions = append(actions, on(keys.Zoom, func() { r.push(&zoomScreen{runScreen: r}) }))
		actions = append(actions, onKey(keys.Sideways, r.selectBeside).hidden(), onKey(keys.Move, r.selectBelow).hidden())
		actions = append(actions, r.workerActions()...)
	}
	actions = append(actions, on(keys.Votes, func() { r.push(&votesScreen{runScreen: r}) }).shownIf(len(r.state.Findings) > 0))
	if r.Host != nil && r.live() && r.state.Outcome == nil {
		actions = append(actions, on(keys.Note, r.openNote))
	}
	return append(actions, r.outcomeActions()...)
}

// stepActions offers the next step. When an answer undercuts the report, running the same type again comes first.
func (r *runScreen) stepActions() []action {
	s := r.state
	if s.Finished && s.Outcome != nil && s.Outcome.Then != nil {
		return nil // the host starts what follows by itself
	}
	step := r.nextStep(run.Summary{Ref: r.ref, Status: s.Status, Finished: s.Finished, Next: s.Next(), Needs: s.Needs()})
	if len(step) == 0 || !s.Finished || s.Outcome == nil || len(s.Outcome.Rerun) == 0 {
		return step
	}
	again := s.Request
	again.Task, again.Type, again.Brief = r.ref.Task, r.ref.Type, ""
	step = []action{r.launching(keys.Next, "re-run "+text.Line(again.Type), r.starter(again))}
	if next := s.Next().Phase; next != "" && next != again.Type {
		step = append(step, r.launching(keys.Onward, "go on anyway", r.starter(run.Request{Task: again.Task, Type: next})))
	}
	return step
}

// workerActions has the orders for the selected worker. One that cannot be carried out is not shown, but says why.
func (r *runScreen) workerActions() []action {
	if r.Host == nil {
		return nil
	}
	t := r.selected()
	ordering := func(binding keys.Binding, verb run.Verb, useful bool, done string) action {
		command := run.Command{Verb: verb, Worker: t.worker.ID}
		refusal := r.state.Check(command)
		return on(binding, func() {
			if refusal != nil {
				r.flash = text.Line(refusal.Error())
				return
			}
			r.order(r.ref, command, func() { r.confirm(fmt.Sprintf(done, text.Line(t.worker.ID))) })
		}).shownIf(useful && refusal == nil)
	}
	visit := ordering(keys.Pane, run.Focus, true, "Went to the pane of %s.")
	if pane := t.dispatch.Pane; pane != nil && pane.Backend == ptyBackend {
		visit = on(keys.Pane, func() { r.flash = t.name() + " runs inside okstra, with no pane; zoom its tile to read its output." }).hidden()
	}
	return []action{
		visit,
		ordering(keys.Retry, run.Retry, true, "Trying %s again."),
		ordering(keys.Stop, run.Stop, r.state.Outcome == nil, "Stopped %s."),
	}
}

func (r *runScreen) outcomeActions() []action {
	outcome := r.state.Outcome
	if outcome == nil {
		return nil
	}
	var actions []action
	if outcome.Diff != "" {
		actions = append(actions, on(keys.Diff, r.openDiff))
	}
	if r.flipped {
		return actions
	}
	if len(outcome.FollowUps) > 0 && r.Host != nil {
		actions = append(actions, on(keys.FollowUps, func() { r.open(&followUpsModal{runScreen: r}) }))
	}
	return append(actions, on(keys.Flip, r.flip).shownIf(len(r.tiles) > 0), onKey(keys.Move, r.pager.Move).hidden())
}

func (r *runScreen) flip() { r.flipped = !r.flipped }

func (r *runScreen) selectBeside(key string) {
	r.cursor.At = layout.Cycle(r.cursor.At, len(r.tiles), key)
}

// In a grid of several rows, up and down go by rows.
func (r *runScreen) selectBelow(key string) {
	steps := 1
	if r.columns > 0 && r.columns < len(r.tiles) {
		steps = r.columns
	}
	for range steps {
		r.cursor.Move(key)
	}
}
