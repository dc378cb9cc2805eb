package tui

import (
	"slices"

	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
)

// The followUpsModal makes tasks of a report's follow-ups.
type followUpsModal struct {
	*runScreen
	list layout.List
}

func (m *followUpsModal) settled() bool { return len(m.state.Outcome.FollowUps) == 0 }

func (m *followUpsModal) adopted(f schemas.FollowUp) bool {
	return slices.ContainsFunc(m.tasks, func(t store.Task) bool { return t.Key == f.Task })
}

func (m *followUpsModal) actions() []action {
	followUps := m.state.Outcome.FollowUps
	m.list.Resize(len(followUps))
	f := followUps[m.list.At]
	adopt := func() {
		m.background(func() step {
			err := m.Store.Adopt(f)
			return func() { m.complain(err) }
		})
	}
	return []action{
		on(keys.Open, adopt).as("make it a task").shownIf(!m.adopted(f)),
		onKey(keys.Move, m.list.Move).shownIf(len(followUps) > 1),
		m.closing(m, "close"),
	}
}

func (m *followUpsModal) draw(width, height int) page {
	followUps := m.state.Outcome.FollowUps
	var rows []string
	for i := range m.list.Window(len(followUps), max(height/2, 1)) {
		f, mark, note := followUps[i], m.theme.Status(""), ""
		if m.adopted(f) {
			mark, note = m.theme.Status(schemas.Completed), m.theme.Dim.Render("is a task")
		}
		rows = append(rows, look.Spread(m.pointed(i == m.list.At)+mark.String()+" "+m.picked(text.Line(f.Title), i == m.list.At), note, width))
	}
	f := followUps[m.list.At]
	about := append([]string{m.theme.Dim.Render(join(text.Line(f.Task), text.Line(f.Type)))}, prose(f.Brief, width)...)
	return page{title: "Follow-ups", rows: paragraphs(rows, about)}
}
