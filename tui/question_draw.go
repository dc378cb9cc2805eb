package tui

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
)

// The question scrolls above, and the ways to answer stay in view below it.
func (m *questionModal) draw(width, height int) page {
	q := m.question
	lines := m.lines.Get(drawKey{width: width, dark: m.theme.Dark}, func() []string { return reading.Question(m.theme, q, width) })
	// The answer gets two thirds of a small modal, and whatever a short question leaves.
	room := max(height-len(lines)-1, height*2/3, 1)

	var stanceRow []string
	// While the question does not fit, the key line has to do for the stances that are not taken.
	if m.hasStances() && ((m.stance > 0 && room > 1) || (room > 3 && len(lines)+len(q.Options)+noteRows < height)) {
		var names []string
		for _, s := range stances {
			names = append(names, s.name)
		}
		stanceRow = []string{m.tabs(names, m.stance, width)}
		if room > 2*len(q.Options)+noteRows {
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
	words, cursor := m.drawArea(m.area, m.hint(), m.inField(), width, fieldRows)
	answer := slices.Concat(stanceRow, options, caption, words)

	above := height - len(answer)
	if above > 2 {
		above--
	}
	rows := slices.Clone(m.window.Window(lines, above))
	if len(rows)+len(answer) < height {
		place := m.window.Place()
		if place != "" {
			place = m.rule(m.theme.Dim.Render(place), width)
		}
		rows = append(rows, place)
	}
	rows = append(rows, answer...)
	return page{title: m.title(), aside: m.weight(), rows: rows, cursor: shifted(cursor, 0, len(rows)-len(words))}
}

// caption sets a prepared text off from the options, and says how much of it there is.
func (m *questionModal) caption(width, room int) []string {
	if m.question.Form != schemas.FormText || room <= len(m.question.Options)+noteRows {
		return nil
	}
	how := "go down into it to read or edit it"
	if m.inField() {
		how = "enter accepts it as it stands here"
	}
	lines := text.Count(strings.Count(strings.TrimSpace(m.area.Value()), "\n")+1, "line")
	return []string{m.rule(m.theme.Dim.Render(join("the text", lines, how)), width)}
}

func (m *questionModal) title() string {
	kind := "Question"
	if m.question.Compare != nil {
		kind = "Pick a direction"
	}
	return join(kind, text.Line(m.question.ID), text.Line(m.ref.Task))
}

func (m *questionModal) weight() string {
	switch q := m.question; {
	case !q.Blocking():
		return ""
	case q.Scope == schemas.ScopeRun:
		return m.theme.Warn.Render("holds the run")
	case q.Blocks == schemas.BlocksApproval:
		return m.theme.Warn.Render("blocks approval")
	default:
		return m.theme.Warn.Render("blocks the next step")
	}
}

func (m *questionModal) hint() string {
	if m.stance == 0 && len(m.question.Options) == 0 {
		return "Type your answer"
	}
	return stances[m.stance].hint
}

// options returns at most height rows of the options, with the selected one in view.
func (m *questionModal) options(width, height int) []string {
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
	return rows[top:min(top+height, len(rows))]
}

func (m *questionModal) option(i int, selected bool, width int) []string {
	q := m.question
	label := m.pointed(selected) + m.theme.Key.Render(fmt.Sprint(i+1)) + " "
	if q.Form == schemas.FormMany {
		box := "[ ] "
		if m.ticked[i] {
			box = "[" + m.theme.Good.Render(look.Done) + "] "
		}
		label += box
	}
	words, mark := m.picked(text.Line(q.Options[i]), selected), ""
	if q.Options[i] == q.Recommended {
		mark = " " + m.theme.Good.Render("(recommended)")
	}
	if room := width - look.Width(label+mark); q.Compare != nil && room >= narrowest {
		words = look.Truncate(words, room) // the comparison has it in full, and needs the rows
	}
	return layout.Hang(label, words+mark, width)
}
