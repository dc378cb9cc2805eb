package modal

import (
	"slices"

	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

type inbox struct {
	env  *view.Env
	list layout.List
	// selected keeps the selection on its entry when others come and go.
	selected view.EntryKey
}

// Inbox lists what waits for the operator, in every task.
func Inbox(env *view.Env) view.View { return &inbox{env: env} }

func (m *inbox) Wide() bool { return len(m.env.Inbox)+len(m.env.Pulls) > 0 }

func (m *inbox) Actions() []view.Action {
	entries := m.env.Inbox
	if len(entries) == 0 {
		return []view.Action{view.Closing(m, "close")}
	}
	if i := slices.IndexFunc(entries, func(e view.Entry) bool { return e.Key() == m.selected }); i >= 0 {
		m.list.At = i
	}
	m.list.Resize(len(entries))
	m.selected = entries[m.list.At].Key()
	return []view.Action{
		view.On(keys.Open, view.All{view.Close{Modal: m}, view.Take{Entry: entries[m.list.At]}}),
		view.OnKey(keys.Move, func(key string) {
			m.list.Move(key)
			m.selected = entries[m.list.At].Key()
		}).ShownIf(len(entries) > 1),
		view.Closing(m, "close"),
	}
}

func (m *inbox) Draw(width, height int) view.Page {
	entries := m.env.Inbox
	if !m.Wide() {
		return view.Page{Title: m.env.T("Inbox"), Rows: []string{m.env.Theme.Dim.Render(m.env.T("Nothing needs you."))}}
	}
	var rows []string
	for i := range m.list.Window(len(entries), max(height/2, 1)) {
		e, selected := entries[i], i == m.list.At
		mark, weight := m.env.Theme.Dim.Render(look.Waiting), ""
		if e.Blocking {
			mark, weight = m.env.Theme.Status(schemas.AwaitingInput).String(), m.env.Theme.Warn.Render(m.env.T("blocking"))
		}
		where := m.env.Theme.Picked(text.Line(e.Run.TaskID().String()), selected) + m.env.Theme.Dim.Render(view.Dot+view.Join(text.Line(e.Run.Type), text.Line(e.Question)))
		rows = append(rows, look.Spread(m.env.Theme.Pointed(selected)+mark+" "+where, weight, width), "    "+text.Line(m.env.OfTask(m.env.Task(e.Run.TaskID()), e.Title)))
	}
	// These have no modal: they are settled on the forge, or by a command.
	for _, task := range m.env.Pulls[:min(len(m.env.Pulls), max(height-len(rows), 0)/2)] {
		where := m.env.Theme.Pointed(false) + m.env.Theme.Status(schemas.AwaitingInput).String() + " " + text.Line(task.ID().String())
		rows = append(rows, where, "    "+text.Line(m.env.OfTask(task, task.Watch.Why)))
	}
	return view.Page{Title: m.env.T("Inbox"), Aside: m.env.NeedsYou(), Rows: rows}
}
