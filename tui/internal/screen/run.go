package screen

import (
	"slices"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// Run shows one run: its tiles while it goes, and its report once it has one.
type Run struct {
	env *view.Env
	run *view.Run

	// tiles has the workers that have been called on.
	tiles   []*tile
	cursor  layout.List
	columns int
	// commands are those that the lead is running.
	commands    []run.Dispatch
	commandRows []layout.Memo[commandKey, string]

	// flipped shows the tiles though there is a report.
	flipped bool
	// literal shows the PROGRESS lines in place of sentences.
	literal bool
	pager   layout.Pager
	report  layout.Memo[view.DrawKey, []string]
	chrome  layout.Memo[view.DrawKey, chrome]
}

// NewRun returns the screen of r.
func NewRun(env *view.Env, r *view.Run) *Run { return &Run{env: env, run: r} }

// Refresh takes in a new state: each worker that has been called on, or is about to be, gets a tile.
func (r *Run) Refresh() {
	s, selected := r.run.State, r.selected()
	r.tiles, r.commands = nil, s.RunningCommands()
	for _, w := range s.Workers {
		d, called := s.Latest(w.ID)
		if w.Role == run.RoleLead && len(r.commands) > 0 { // a later one may have ended
			d = r.commands[len(r.commands)-1]
		}
		called = called || slices.ContainsFunc(s.Batches, func(b run.Batch) bool { return slices.Contains(b.Workers, w.ID) })
		if !called && w.Role != s.Workers[0].Role {
			continue
		}
		if selected != nil && selected.worker.ID == w.ID {
			r.cursor.At = len(r.tiles)
		}
		r.tiles = append(r.tiles, &tile{of: r, worker: w, dispatch: d, spent: s.Usage(w.ID).Tokens()})
	}
	r.cursor.Resize(len(r.tiles))
}

// GoTo is the decision to show one of the run's findings, or nil if it has none with that id.
func (r *Run) GoTo(id string) view.Decision {
	if _, ok := r.run.State.Finding(id); !ok {
		return nil
	}
	return view.Push{Screen: &finding{env: r.env, run: r.run, of: r.votes(), id: id}}
}

func (r *Run) votes() *votes { return &votes{env: r.env, run: r.run, figures: r.figures} }

func (r *Run) reader() report.Reader { return r.env.Reader(r.run) }

func (r *Run) task() view.Task { return r.env.Task(r.run.Ref.TaskID()) }

func (r *Run) selected() *tile {
	if len(r.tiles) == 0 {
		return nil
	}
	return r.tiles[r.cursor.At]
}

func (r *Run) reporting() bool { return r.run.State.Outcome != nil && !r.flipped && !r.run.FeedOnly }

func (r *Run) Actions() []view.Action {
	if r.run.FeedOnly {
		return []view.Action{view.OnKey(keys.Move, r.pager.Move).As("scroll").ShownIf(r.pager.Scrolls()), r.feedAction()}
	}
	actions := r.stepActions()
	if r.flipped {
		actions = append(actions, view.Do(keys.Flip, r.flip).As("report"))
	}
	if r.run.State.Plan() != nil {
		actions = append(actions, view.On(keys.Plan, view.Attend{Need: run.Need{Kind: run.NeedApproval}}))
	}
	if !r.reporting() && len(r.tiles) > 0 {
		actions = append(actions, view.On(keys.Zoom, view.Push{Screen: &zoom{env: r.env, run: r.run, of: r}}))
		actions = append(actions, view.OnKey(keys.Sideways, r.selectBeside).Hidden(), view.OnKey(keys.Move, r.selectBelow).Hidden())
		actions = append(actions, r.workerActions()...)
	}
	actions = append(actions, view.On(keys.Votes, view.Push{Screen: r.votes()}).ShownIf(len(r.run.State.Findings) > 0))
	actions = append(actions, r.steerActions()...)
	if !r.reporting() {
		actions = append(actions, r.feedAction())
	}
	actions = slices.Concat(actions, r.outcomeActions(), shellAction(r.env, r.run))
	if r.env.Superseded(r.run.Ref) {
		return actions
	}
	return append(actions, autoActions(r.env, r.task())...)
}

// stepActions offers the next step. When an answer undercuts the report, running the same type again comes first.
func (r *Run) stepActions() []view.Action {
	s := r.run.State
	if !r.run.Loaded || s.Finished && s.Outcome != nil && s.Outcome.Then != nil {
		return nil // the host starts what follows by itself
	}
	actions := actionsAfter(r.env, r.run.Ref, s.Summary())
	if len(actions) == 0 || !s.Finished || s.Outcome == nil || len(s.Outcome.Rerun) == 0 {
		return actions
	}
	again := s.Request
	again.Task, again.Type, again.Brief = r.run.Ref.Task, r.run.Ref.Type, ""
	actions = []view.Action{view.On(keys.Next, view.Start{Project: r.run.Ref.Project, Request: again}).As("re-run %s", text.Line(again.Type))}
	if onward := stepAfter(s.Summary()).Type; onward != "" && onward != again.Type {
		actions = append(actions, view.On(keys.Onward, view.Start{Project: r.run.Ref.Project, Request: run.Request{Task: again.Task, Type: onward}}).As("go on anyway"))
	}
	return actions
}

// workerActions has the orders for the selected worker. One that cannot be carried out is not shown, but says why.
func (r *Run) workerActions() []view.Action {
	if !r.env.CanDecide {
		return nil
	}
	t := r.selected()
	ordering := func(binding keys.Binding, verb run.Verb, useful bool, done string) view.Action {
		command := run.Command{Verb: verb, Worker: t.worker.ID}
		if refusal := r.run.State.Check(command); refusal != nil {
			return view.On(binding, view.Say{Words: text.Line(r.reader().Words(refusal.Error()))}).Hidden()
		}
		return view.On(binding, view.Send{Run: r.run.Ref, Command: command, Then: view.Confirm{Words: done}}).ShownIf(useful)
	}
	visit := ordering(keys.Pane, run.Focus, true, r.env.T("Went to the pane of %s.", t.name()))
	if pane := t.dispatch.Pane; pane != nil && pane.Backend == view.PtyBackend {
		visit = view.On(keys.Pane, view.Say{Words: r.env.T("%s runs inside okstra, with no pane; zoom its tile to read its output.", t.name())}).Hidden()
	}
	stop := ordering(keys.Stop, run.Stop, r.run.State.Outcome == nil, r.env.T("Stopped %s.", t.name()))
	if len(r.commands) > 0 && r.run.Live() {
		stop = r.stopOne(stop)
	}
	writing := t.running() && t.dispatch.Step == schemas.StepExecute // its take-over needs the room
	return []view.Action{visit, ordering(keys.Retry, run.Retry, !writing, r.env.T("Trying %s again.", t.name())), stop}
}

// steerActions has the note, which is for the selected worker while that runs, and the take-over.
func (r *Run) steerActions() []view.Action {
	if !r.env.CanDecide || !r.run.Live() || r.run.State.Outcome != nil {
		return nil
	}
	var worker string
	t := r.selected()
	if t != nil && t.running() && t.worker.Role != run.RoleLead {
		worker = t.worker.ID
	}
	actions := []view.Action{view.Deciding(keys.Note, func() view.Decision { return view.Open{Modal: modal.Note(r.env, r.run, worker)} })}
	if t == nil {
		return actions
	}
	if refusal := r.run.State.Check(run.Command{Verb: run.TakeOver, Worker: t.worker.ID}); refusal != nil {
		return append(actions, view.On(keys.TakeOver, view.Say{Words: text.Line(r.reader().Words(refusal.Error()))}).Hidden())
	}
	return append(actions, view.On(keys.TakeOver, view.TakeOver{Run: r.run.Ref, Worker: t.worker.ID}))
}

func (r *Run) outcomeActions() []view.Action {
	outcome := r.run.State.Outcome
	if outcome == nil {
		return nil
	}
	var actions []view.Action
	if outcome.Diff != "" {
		actions = append(actions, view.On(keys.Diff, openDiff(r.env, r.run)))
	}
	if r.flipped {
		return actions
	}
	if len(outcome.FollowUps) > 0 && r.env.CanDecide {
		actions = append(actions, view.On(keys.FollowUps, view.Open{Modal: modal.FollowUps(r.env, r.run)}))
	}
	actions = append(actions, r.reportActions()...)
	return append(actions, view.Do(keys.Flip, r.flip).ShownIf(len(r.tiles) > 0), view.OnKey(keys.Move, r.pager.Move).Hidden())
}

func (r *Run) feedAction() view.Action {
	flip := view.Do(keys.Lines, func() { r.literal, r.chrome = !r.literal, layout.Memo[view.DrawKey, chrome]{} })
	if r.literal {
		return flip.As("sentences")
	}
	return flip
}

func (r *Run) flip() { r.flipped = !r.flipped }

func (r *Run) selectBeside(key string) {
	r.cursor.At = layout.Cycle(r.cursor.At, len(r.tiles), key)
}

// In a grid of several rows, up and down go by rows.
func (r *Run) selectBelow(key string) {
	moves := 1
	if r.columns > 0 && r.columns < len(r.tiles) {
		moves = r.columns
	}
	for range moves {
		r.cursor.Move(key)
	}
}

// Starting is there while the host starts the run that the console was opened for.
type Starting struct {
	Env *view.Env
	// Run has as much of the run's name as is known.
	Run view.Ref
}

func (Starting) Actions() []view.Action { return nil }

func (s Starting) Draw(int, int) view.Page { return view.Page{Title: s.Env.RunTitle(s.Run)} }
