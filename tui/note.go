package tui

import (
	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
)

// A field of several lines starts this high, and grows with its text.
const noteRows = 3

// A draftKey names a text that the operator is writing for a task.
type draftKey struct{ task, about string }

// draft returns the field for a text, with whatever was typed into it before.
func (c *console) draft(key draftKey, prefill string) *field.Area {
	if c.drafts[key] == nil {
		c.drafts[key] = field.NewArea(prefill)
	}
	return c.drafts[key]
}

// drawArea draws a field with a bar down its side.
func (c *console) drawArea(area *field.Area, hint string, focused bool, width, height int) ([]string, *tea.Position) {
	const barWidth = 2
	rows, at := area.Draw(c.theme.Dim.Render(hint), width-barWidth, height)
	bar, cursor := c.theme.Border.Render("│"), (*tea.Position)(nil)
	if focused && height > 0 {
		bar, cursor = c.theme.Accent.Render("┃"), shifted(&at, barWidth, 0)
	}
	for i, row := range rows {
		rows[i] = bar + " " + row
	}
	return rows, cursor
}

// A noteModal sends a command with a text of the operator's.
type noteModal struct {
	*runScreen
	title, about, hint, verb, done string
	command                        run.Command
}

func (r *runScreen) openNote() {
	r.open(&noteModal{
		runScreen: r, command: run.Command{Verb: run.Note}, title: "Note to the workers", verb: "send",
		about: "Every later dispatch of this run gets it. Those that are running do not.",
		hint:  "What should they know?", done: "Later dispatches will get your note.",
	})
}

func (r *runScreen) openObjection(disposition schemas.Disposition) {
	m := &noteModal{
		runScreen: r, command: run.Command{Verb: run.Object, Disposition: disposition}, title: "Request a revision", verb: "request",
		about: "The planners get your note in the next run.", hint: "What should change?", done: "The plan is sent back for a revision.",
	}
	if disposition == schemas.AsReject {
		m.title, m.verb, m.hint, m.done = "Reject the plan", "reject", "Why? You may leave this empty.", "The plan is rejected."
		m.about = "Nothing will be built from it. A new run can plan again."
	}
	r.open(m)
}

func (m *noteModal) draftKey() draftKey { return draftKey{m.ref.Task, m.title} }
func (m *noteModal) area() *field.Area  { return m.draft(m.draftKey(), "") }
func (m *noteModal) field() field.Field { return m.area() }
func (m *noteModal) typed()             {}

func (m *noteModal) actions() []action {
	send := func() {
		m.command.Text = m.area().Value()
		if !m.complain(m.state.Check(m.command)) {
			m.decide(m, m.ref, m.command, func() {
				delete(m.drafts, m.draftKey())
				m.confirm(m.done)
			})
		}
	}
	return append(append([]action{on(keys.Send, send).as(m.verb)}, m.writing(m.area())...), m.closing(m, "back"))
}

func (m *noteModal) draw(width, height int) page {
	about := append(look.Wrap(m.about, width), "")
	if len(about)+noteRows > height {
		about = nil
	}
	rows, cursor := m.drawArea(m.area(), m.hint, true, width, min(max(m.area().Rows(width-layout.Ends), noteRows), height-len(about)))
	return page{title: m.title, rows: append(about, rows...), cursor: shifted(cursor, 0, len(about))}
}
