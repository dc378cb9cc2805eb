package reading

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/code/source"
	"okstra/internal/report"
	"okstra/internal/report/page"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/look"
)

// Matrix returns what each candidate's test has done on each one's code so far, a row for each candidate under a row of headings.
func Matrix(t look.Theme, s run.State, width int) []string {
	m := matrix.Latest(s)
	if len(m) == 0 {
		return nil
	}
	return grid(t, m.Table(), width)
}

// grid draws a matrix's table. Where words do not fit, the marks stand alone.
func grid(t look.Theme, table *schemas.Table, width int) []string {
	draw := func(words bool) []string {
		rows := make([]string, len(table.Rows)+1)
		for column, heading := range table.Head {
			switch candidate, isTest := strings.CutPrefix(heading, "Test of "); {
			case !isTest:
				heading = t.Name("matrix", heading)
			case words:
				heading = t.T("Test of %s", candidate)
			default:
				heading = candidate
			}
			cells := []string{t.Dim.Render(text.Line(heading))}
			for _, row := range table.Rows {
				if cell := text.Line(row[column]); column == 0 {
					cells = append(cells, look.Truncate(cell, width/3))
				} else if words {
					cells = append(cells, markOf(t, cell).With(t.Name("matrix", cell)))
				} else {
					cells = append(cells, markOf(t, cell).String())
				}
			}
			widest := look.Width(slices.MaxFunc(cells, func(a, b string) int { return look.Width(a) - look.Width(b) }))
			for i, cell := range cells {
				rows[i] += cell + look.Spaces(widest-look.Width(cell)+2)
			}
		}
		return rows
	}
	rows := draw(true)
	if look.Width(rows[0]) > width {
		rows = draw(false)
	}
	for i, row := range rows {
		rows[i] = look.Truncate(strings.TrimRight(row, " "), width)
	}
	return rows
}

func markOf(t look.Theme, cell string) look.Glyph {
	switch cell {
	case matrix.Passed.String():
		return t.Dispatch(schemas.DispatchCompleted)
	case matrix.Failed.String():
		return t.Dispatch(schemas.DispatchError)
	case matrix.Pending.String():
		return t.Status("")
	default:
		return t.Dispatch(schemas.DispatchNotRun)
	}
}

// Picked returns the tabs of the question on a picked candidate. The first has all of it, for a screen with room.
func Picked(t look.Theme, rd report.Reader, c schemas.Clarification, unheld []schemas.Lines, width int) []Tab {
	prose := func(tone page.Tone, words string) []string {
		p := page.New(palette(t), width)
		for line := range strings.Lines(strings.TrimSpace(words)) {
			if line = strings.TrimRight(line, "\n"); line == "" {
				p.Gap()
			} else {
				p.Prose(tone, line)
			}
		}
		return p.Lines()
	}
	var changes []string
	files := Diff(t, c.Detail, nil, width, unheld...)
	// The change itself comes before its tests.
	slices.SortStableFunc(files, func(a, b DiffFile) int { return cmp.Compare(testRank(a), testRank(b)) })
	for _, file := range files {
		changes = slices.Concat(changes, []string{t.Rule(t.Strong.Render(file.Path), width)}, file.Lines)
	}
	all := prose(page.Strong, rd.Words(c.Statement))
	if c.Compare != nil {
		all = slices.Concat(all, []string{""}, grid(t, c.Compare, width))
	}
	all = slices.Concat(all, []string{""}, prose(page.Plain, rd.Words(c.Checked)), []string{""}, changes)
	tabs := []Tab{{t.T("Overview"), all}, {t.T("Diff"), changes}}
	if words := prose(page.Plain, c.Prefill); len(words) > 0 {
		tabs[0].Lines = slices.Concat(all, []string{"", t.Rule(t.Strong.Render(t.T("The pull request")), width)}, words)
		tabs = append(tabs, Tab{t.T("Pull request"), words})
	}
	return tabs
}

func testRank(file DiffFile) int {
	if source.RoleOf(file.Path) == source.Test {
		return 1
	}
	return 0
}
