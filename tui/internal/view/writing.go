package view

import (
	tea "charm.land/bubbletea/v2"

	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
)

// NoteRows is how high a field of several lines starts. It grows with its text.
const NoteRows = 3

// A DraftKey names a text that the operator is writing for a task.
type DraftKey struct {
	Task  TaskID
	About string
}

// Drafts holds the fields of such texts.
type Drafts map[DraftKey]*field.Area

// Of returns the field for a text, with whatever was typed into it before.
func (d Drafts) Of(key DraftKey, prefill string) *field.Area {
	if d[key] == nil {
		d[key] = field.NewArea(prefill)
	}
	return d[key]
}

// Writing returns the actions of a field of several lines.
func Writing(area *field.Area) []Action {
	return []Action{On(keys.NewLine, Type{"\n"}), On(keys.Editor, EditText{area})}
}

// DrawArea draws a field with a bar down its side.
func (e *Env) DrawArea(area *field.Area, hint string, focused bool, width, height int) ([]string, *tea.Position) {
	const barWidth = 2
	rows, at := area.Draw(e.Theme.Dim.Render(hint), width-barWidth, height)
	bar, cursor := e.Theme.Border.Render("│"), (*tea.Position)(nil)
	if focused && height > 0 {
		bar, cursor = e.Theme.Accent.Render("┃"), Shifted(&at, barWidth, 0)
	}
	for i, row := range rows {
		rows[i] = bar + " " + row
	}
	return rows, cursor
}
