package modal

import (
	"slices"

	"okstra/internal/list"

	"okstra/internal/run"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// Quit asks what becomes of the runs that would stop with this process.
type Quit struct {
	env   *view.Env
	live  []view.Run
	pager layout.Pager
}

// NewQuit returns the modal for those runs.
func NewQuit(env *view.Env, live []view.Run) *Quit { return &Quit{env: env, live: live} }

func (m *Quit) canDetach() bool {
	return !slices.ContainsFunc(m.live, func(r view.Run) bool { return r.State.Backend == view.PtyBackend || r.State.Backend == "" })
}

func (m *Quit) Actions() []view.Action {
	actions := []view.Action{view.On(keys.Cancel, view.Leave{Verb: run.Cancel})}
	if m.canDetach() {
		actions = append(actions, view.On(keys.Detach, view.Leave{Verb: run.Detach}))
	}
	return append(actions, view.OnKey(keys.Move, m.pager.Move).Hidden(), view.Closing(m, "stay"))
}

func (m *Quit) Draw(width, height int) view.Page {
	rows := list.Map(m.live, func(r view.Run) string { return m.env.Theme.Accent.Render(look.Live) + " " + m.env.RunTitle(r.Ref) })
	advice := m.env.T("Stopping keeps every finished result, and `okstra resume` goes on from there.")
	if m.canDetach() {
		advice = m.env.T("Workers that you leave running finish in their panes. Either way, `okstra resume` goes on with the run.")
	}
	rows = slices.Concat(rows, []string{""}, look.Wrap(advice, width))
	rows = m.pager.Window(rows, height)
	return view.Page{Title: m.env.N(len(m.live), "Quit with %d live run?", "Quit with %d live runs?"), Aside: m.pager.Place(m.env.Language), Rows: rows}
}
