package modal

import (
	"slices"

	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

// The picked modal asks what is to become of a fix: it shows the matrix, the diff and the pull request's text above the options.
type picked struct {
	*question
	tab, tabs int
	parts     layout.Memo[view.DrawKey, []reading.Tab]
}

func (m *picked) Actions() []view.Action {
	turn := view.OnKey(keys.Sideways, func(key string) { m.tab, m.window = layout.Cycle(m.tab, max(m.tabs, 1), key), layout.Pager{} })
	// The modal to close is this one, and not the question within it.
	actions := slices.DeleteFunc(m.question.Actions(), func(a view.Action) bool { return a.Binding == keys.Back })
	return append(slices.Insert(actions, 1, turn.As("tab")), view.Closing(m, "later"))
}

func (m *picked) Draw(width, height int) view.Page {
	t := m.env.Theme
	parts := m.parts.Get(view.DrawKey{Width: width, Dark: t.Dark}, func() []reading.Tab { return reading.Picked(t, m.env.Reader(m.run), m.question.question, width) })
	m.tabs = len(parts)
	var titles []string
	for _, part := range parts {
		titles = append(titles, part.Title)
	}
	options := m.options(width, max(height/3, 1))
	// Every tab is as high as the first, which has it all, so that the box stays put.
	room := max(min(height-len(options)-2, len(parts[0].Lines)), 0)
	window := layout.Fill(m.window.Window(parts[m.tab].Lines, room), room)
	rows := slices.Concat([]string{t.Tabs(titles, m.tab, width)}, window, []string{t.Rule(t.Dim.Render(m.window.Place(t.Language)), width)}, options)
	return view.Page{Title: view.Join(t.T("Ship the fix"), text.Line(m.question.question.ID), text.Line(m.run.Ref.Task)), Aside: m.weight(), Rows: layout.Last(rows, height)}
}
