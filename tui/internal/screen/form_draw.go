package screen

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

const (
	labelWidth    = 14
	providerWidth = 16
	// aboutRows explain the setting that has the keyboard.
	aboutRows = 3
	// The summary's command line shows this much of a brief.
	shownBrief = 400
)

func (f *Form) Draw(width, height int) view.Page {
	full := width
	width = min(width-2, view.ReadingWidth)
	settings := f.settings()
	var rows, about []string
	var cursor *tea.Position
	if height >= view.RoomyHeight {
		about = layout.Fill(append([]string{f.env.Theme.Rule("", width)}, look.Wrap(f.env.Theme.Dim.Render(f.about()), width)...), aboutRows)
		if f.focus() == f.kind {
			about = slices.Concat(f.types(width, height-view.RoomyHeight/2-aboutRows), about)
		}
		rows = []string{f.drawVerbs(width), ""}
	}
	room := height - len(rows) - len(about)
	if briefRows := min(max(f.brief.Rows(width-labelWidth), view.NoteRows), max(room-len(settings)-1, room/4)); briefRows > 0 || f.at < 0 {
		label := f.label(f.env.T("Brief"), f.at < 0, width)
		lines, at := f.env.DrawArea(f.brief, f.briefHint(), f.at < 0, width-look.Width(label), max(briefRows, 1))
		cursor = view.Shifted(at, look.Width(label), len(rows))
		for _, line := range lines {
			rows, label = append(rows, label+line), look.Spaces(look.Width(label))
		}
	}
	if len(about) > 0 {
		rows = append(rows, "")
	}
	f.list.At = f.at
	for i := range f.list.Window(len(settings), height-len(rows)-len(about)) {
		row, column := f.row(settings[i], i == f.at, width)
		if i == f.at && f.Field() != nil {
			cursor = &tea.Position{X: column, Y: len(rows)}
		}
		rows = append(rows, row)
	}
	rows = append(layout.Fill(rows, height-len(about)), about...)
	return view.Page{Title: f.env.Theme.Strong.Render(f.env.T("New task")), Aside: f.env.NeedsYou(), Rows: layout.Inset(rows, full), Cursor: view.Shifted(cursor, 1, 0)}
}

// types lists the task types, each with its line, while one is being chosen.
func (f *Form) types(width, height int) []string {
	names := 0
	for _, p := range f.profiles {
		names = max(names, look.Width(p.Name))
	}
	rows, shown := []string{f.env.Theme.Rule("", width)}, layout.List{At: f.kind.chosen}
	for i := range shown.Window(len(f.profiles), height-1) {
		p, chosen := f.profiles[i], i == f.kind.chosen
		rows = append(rows, f.env.Theme.Pointed(chosen)+look.Pad(f.env.Theme.Picked(text.Line(p.Name), chosen), names)+"  "+f.env.Theme.Dim.Render(f.aboutType(p)))
	}
	return rows
}

// drawVerbs marks the one that is chosen.
func (f *Form) drawVerbs(width int) string {
	t := f.env.Theme
	names := list.Map(verbs(), func(name string) string {
		if name == f.profile().Name {
			return t.Strong.Render(name)
		}
		return t.Dim.Render(name)
	})
	return look.Truncate(t.Dim.Render(t.T("From free to dear:"))+" "+strings.Join(names, t.Dim.Render(" · ")), width)
}

func (f *Form) briefHint() string {
	switch f.profile().Name {
	case checkVerb:
		return f.env.T("Not read: a check has no worker.")
	case "review", "ship":
		return f.env.T("Optional: what should the reviewers look at?")
	default:
		return f.env.T("What goes wrong, or what should change?")
	}
}

func (f *Form) aboutType(p run.Profile) string {
	if p.Name == checkVerb {
		return f.env.T("Find out what your change's tests show, with no agent")
	}
	return text.Line(f.env.Name("profile", p.About))
}

func (f *Form) about() string {
	switch s := f.focus(); s {
	case nil:
		return f.env.T("Your words reach the workers and the report unchanged. Paste logs and steps to reproduce, if you have them.")
	case f.kind:
		return f.aboutType(f.profile())
	default:
		return text.Line(s.about)
	}
}

func (f *Form) label(name string, focused bool, width int) string {
	return look.Fit(f.env.Theme.Pointed(focused)+f.env.Theme.Picked(name, focused), min(labelWidth, width/2)-1) + " "
}

// row draws a setting, and returns the column of its cursor.
func (f *Form) row(s *setting, focused bool, width int) (string, int) {
	row := f.label(s.label, focused, width)
	if s.choices != nil {
		choice, arrows := text.Line(f.env.Name("choice", s.choice())), f.env.Theme.Border
		if s.choice() == nobody {
			choice = f.env.Theme.Dim.Render(choice)
		}
		if focused {
			arrows = f.env.Theme.Key
		}
		row += look.Pad(arrows.Render("‹")+" "+choice+" "+arrows.Render("›"), providerWidth) + " "
	}
	if s == f.kind && !focused {
		return look.Truncate(row+f.env.Theme.Dim.Render(f.aboutType(f.profile())), width), 0
	}
	if s.line == nil || (s.choices != nil && s.choice() == nobody) {
		return row, 0
	}
	line, column := s.line.Draw(f.env.Theme.Dim.Render(s.hint), width-look.Width(row))
	return row + line, look.Width(row) + column
}

func (f *Form) drawPreview(request run.Request, preview run.Preview, width int) []string {
	t := f.env.Theme
	var roster []string
	for _, w := range preview.Roster {
		about := view.Join(text.Line(t.Name("run.Role", string(w.Role))), text.Line(w.Provider), text.Line(cmp.Or(w.Model, t.T("default model"))))
		roster = append(roster, look.Pad(text.Line(w.ID), labelWidth)+" "+t.Dim.Render(about))
	}
	dispatches := t.T("%d to %d dispatches", preview.Fewest, preview.Most)
	if preview.Fewest == preview.Most {
		dispatches = t.T("%d dispatches", preview.Most)
	}
	request.Brief = text.Head(request.Brief, shownBrief)
	var command []string
	for _, line := range view.Prose(request.CommandLine(), width) {
		command = append(command, t.Code.Render(line))
	}
	return view.Paragraphs(
		look.Wrap(view.Join(f.env.RunTitle(view.Ref{Ref: run.Ref{Task: preview.Request.Task, Type: request.Type}}), dispatches), width),
		roster,
		view.Bullets(t.Warn.Render(look.Alert), view.Worded(preview.Notices, f.env.Stored), width),
		append([]string{t.Dim.Render(t.T("The same from a shell:"))}, command...))
}
