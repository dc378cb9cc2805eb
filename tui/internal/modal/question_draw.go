package modal

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/report/reviewnote"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

// The question scrolls above, and the ways to answer stay in view below it.
func (m *question) Draw(width, height int) view.Page {
	q := m.question
	lines := m.lines.Get(view.DrawKey{Width: width, Dark: m.env.Theme.Dark}, func() []string { return reading.Question(m.env.Theme, m.env.Reader(m.run), q, width) })
	// The answer gets two thirds of a small modal, and whatever a short question leaves.
	room := max(height-len(lines)-1, height*2/3, 1)
	// What is said of a prepared text comes before the text, until the operator goes into it.
	if q.Form == schemas.FormText && q.Detail != "" && !m.inField() {
		room = min(room, max(height-len(lines)-1, len(q.Options)+view.NoteRows+1))
	}

	var stanceRow []string
	// While the question does not fit, the key line has to do for the stances that are not taken.
	if m.hasStances() && ((m.stance > 0 && room > 1) || (room > 3 && len(lines)+len(q.Options)+view.NoteRows < height)) {
		names := list.Map(stances, func(s stance) string { return m.env.T(s.name) })
		stanceRow = []string{m.env.Theme.Tabs(names, m.stance, width)}
		if room > 2*len(q.Options)+view.NoteRows {
			stanceRow = append(stanceRow, "")
		}
		room -= len(stanceRow)
	}
	fieldRows, caption := 0, m.caption(width, room)
	room -= len(caption)
	if m.takesWords() && (m.inField() || room > 1) {
		fieldRows = min(m.area.Rows(width-layout.Ends), max(room-len(q.Options), room/2, 1))
	}
	options := m.options(width, room-fieldRows)
	words, cursor := m.env.DrawArea(m.area, m.hint(), m.inField(), width, fieldRows)
	answer := slices.Concat(stanceRow, options, caption, words)

	above := height - len(answer)
	if above > 2 {
		above--
	}
	rows := slices.Clone(m.window.Window(lines, above))
	if len(rows)+len(answer) < height {
		place := m.window.Place(m.env.Language)
		if place != "" {
			place = m.env.Theme.Rule(m.env.Theme.Dim.Render(place), width)
		}
		rows = append(rows, place)
	}
	rows = append(rows, answer...)
	return view.Page{Title: m.title(), Aside: m.weight(), Rows: rows, Cursor: view.Shifted(cursor, 0, len(rows)-len(words))}
}

// caption sets a prepared text off from the options, and says how much of it there is.
func (m *question) caption(width, room int) []string {
	if m.objecting() && len(m.question.Reviewable) > 0 && room > 2 {
		return []string{look.Truncate(m.about(), width)}
	}
	if m.question.Form != schemas.FormText || room <= len(m.question.Options)+view.NoteRows {
		return nil
	}
	how := m.env.T("go down into it to read or edit it")
	if m.inField() {
		how = m.env.T("enter accepts it as it stands here")
	}
	lines := m.env.N(strings.Count(strings.TrimSpace(m.area.Value()), "\n")+1, "%d line", "%d lines")
	return []string{m.env.Theme.Rule(m.env.Theme.Dim.Render(view.Join(m.env.T("the text"), lines, how)), width)}
}

// about says which entries of an analysis the review names so far.
func (m *question) about() string {
	switch named, unknown := reviewnote.Named(m.question.Reviewable, m.area.Value()); {
	case len(unknown) > 0:
		return m.env.Theme.Warn.Render(m.env.T("The analysis has no %s.", strings.Join(unknown, ", ")))
	case len(named) > 0:
		return m.env.Theme.Dim.Render(m.env.T("About: %s", text.Line(strings.Join(reviewnote.Labels(named), ", "))))
	default:
		return m.env.Theme.Dim.Render(m.env.T("Name the ids that this is about, such as %s.", text.Line(m.question.Reviewable[0].ID)))
	}
}

func (m *question) title() string {
	kind := m.env.T("Question")
	if m.question.Compare != nil {
		kind = m.env.T("Pick a direction")
	}
	return view.Join(kind, text.Line(m.question.ID), text.Line(m.run.Ref.Task))
}

func (m *question) weight() string {
	switch q := m.question; {
	case !q.Blocking() && q.Waivable():
		return m.env.Theme.Warn.Render(m.env.T("holds the change"))
	case !q.Blocking():
		return ""
	case q.Scope == schemas.ScopeRun:
		return m.env.Theme.Warn.Render(m.env.T("holds the run"))
	case q.Blocks == schemas.BlocksApproval:
		return m.env.Theme.Warn.Render(m.env.T("blocks approval"))
	default:
		return m.env.Theme.Warn.Render(m.env.T("blocks the next step"))
	}
}

func (m *question) hint() string {
	if m.question.Waivable() && !m.objecting() {
		return m.env.T("Say why the risk is acceptable")
	}
	if m.stance == 0 && len(m.question.Options) == 0 {
		return m.env.T("Type your answer")
	}
	return m.env.T(stances[m.stance].hint)
}

// options returns at most height rows of the options, with the selected one in view.
func (m *question) options(width, height int) []string {
	if m.objecting() || height <= 0 {
		return nil
	}
	at := m.at
	if named := m.named(); named >= 0 {
		at = named
	}
	var rows []string
	top := 0
	for i := range m.question.Options {
		option := m.option(i, i == at, width)
		if i <= at {
			top = min(max(len(rows)+len(option)-height, 0), len(rows))
		}
		rows = append(rows, option...)
	}
	if t, selected := m.env.Theme, at == len(m.question.Options); m.question.Waivable() {
		label := t.Pointed(selected) + t.Key.Render(fmt.Sprint(len(m.question.Options)+1)) + " "
		if rows = append(rows, layout.Hang(label, t.Picked(t.T("yes: waive it, for this reason"), selected), width)...); selected {
			top = max(len(rows)-height, 0)
		}
	}
	return rows[top:min(top+height, len(rows))]
}

func (m *question) option(i int, selected bool, width int) []string {
	q := m.question
	label := m.env.Theme.Pointed(selected) + m.env.Theme.Key.Render(fmt.Sprint(i+1)) + " "
	if q.Form == schemas.FormMany {
		label += m.env.Theme.Checkbox(m.ticked[i]) + " "
	}
	words, mark := m.env.Theme.Picked(text.Line(m.labels[i]), selected), ""
	if q.Options[i] == q.Recommended {
		mark = " " + m.env.Theme.Good.Render(m.env.T("(recommended)"))
	}
	if room := width - look.Width(label+mark); q.Compare != nil && room >= view.Narrowest {
		words = look.Truncate(words, room) // the comparison has it in full, and needs the rows
	}
	return layout.Hang(label, words+mark, width)
}
