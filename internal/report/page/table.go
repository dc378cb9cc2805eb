package page

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/schemas"
)

const (
	columnGap = 2
	// A column is never squeezed below narrowestProse, nor below its longest word up to longestWord.
	narrowestProse = 14
	longestWord    = 22
)

// Tidy returns t cleaned, with as many cells in the head and in each row as the longest of them has.
func Tidy(t *schemas.Table) schemas.Table {
	columns := max(len(t.Head), 1)
	for _, row := range t.Rows {
		columns = max(columns, len(row))
	}
	tidy := func(row []string) []string {
		cells := make([]string, columns)
		for i, cell := range row {
			cells[i] = strings.TrimSpace(text.Clean(cell))
		}
		return cells
	}
	return *schemas.NewTable(tidy(t.Head), t.Rows, tidy)
}

// Headless reports whether t has no headings, which makes it a list of labelled facts.
func Headless(t schemas.Table) bool { return strings.Join(t.Head, "") == "" }

func (p *Page) table(t schemas.Table) {
	widths, wraps := columnWidths(t, p.width)
	if widths == nil {
		p.stack(t)
		return
	}
	facts := Headless(t)
	if !facts {
		p.row(t.Head, widths, func(int) Tone { return Dim })
		rules := list.Map(widths, func(width int) string { return strings.Repeat("─", width) })
		p.add(p.Paint(Rule, strings.Join(rules, spaces(columnGap))))
	}
	for i, row := range t.Rows {
		if i > 0 && wraps > 1 && !facts {
			p.Gap() // rows that wrap in several columns would run into each other
		}
		p.row(row, widths, func(column int) Tone {
			if facts && column == 0 {
				return Dim
			}
			return ToneOf(row[column])
		})
	}
}

func (p *Page) row(cells []string, widths []int, tone func(column int) Tone) {
	wrapped, height := make([][]string, len(cells)), 0
	for i, cell := range cells {
		wrapped[i] = wrap(cell, widths[i])
		height = max(height, len(wrapped[i]))
	}
	for y := range height {
		var line strings.Builder
		for i, lines := range wrapped {
			var piece string
			if y < len(lines) {
				piece = lines[y]
			}
			line.WriteString(p.Paint(tone(i), piece) + spaces(widths[i]-ansi.StringWidth(piece)+columnGap))
		}
		p.add(line.String())
	}
}

// columnWidths shares width among the columns and counts those that must wrap. It returns nil if they do not fit.
func columnWidths(t schemas.Table, width int) (widths []int, wraps int) {
	wanted, widths := make([]int, len(t.Head)), make([]int, len(t.Head))
	for _, row := range slices.Concat([][]string{t.Head}, t.Rows) {
		for i, cell := range row {
			whole := widest(cell, "\n")
			wanted[i] = max(wanted[i], whole)
			widths[i] = max(widths[i], 1, min(whole, narrowestProse), min(widest(cell, " "), longestWord))
			if whole <= longestWord && ToneOf(cell) != Plain {
				widths[i] = max(widths[i], whole) // a mark stays with its word
			}
		}
	}
	spare := width - columnGap*(len(widths)-1)
	for _, w := range widths {
		spare -= w
	}
	if spare < 0 {
		return nil, 0
	}
	for before := -1; spare != before; { // a cell for each column in turn, so the short ones are whole first
		before = spare
		for i := range widths {
			if widths[i] < wanted[i] && spare > 0 {
				widths[i], spare = widths[i]+1, spare-1
			}
		}
	}
	for i := range widths {
		if widths[i] < wanted[i] {
			wraps++
		}
	}
	return widths, wraps
}

func widest(s, separator string) (width int) {
	for piece := range strings.SplitSeq(s, separator) {
		width = max(width, ansi.StringWidth(piece))
	}
	return width
}

// stack writes each row as its first cell, with the others under it.
func (p *Page) stack(t schemas.Table) {
	for i, row := range t.Rows {
		if i > 0 && !Headless(t) {
			p.Gap()
		}
		p.Prose(Strong, row[0])
		for column, cell := range row {
			if column == 0 || cell == "" {
				continue
			}
			label := "  "
			if head := text.Line(t.Head[column]); head != "" {
				label += head + ": "
			}
			if indent := ansi.StringWidth(label); indent <= p.width/3 {
				p.Hang(p.Paint(Dim, label), spaces(indent), ToneOf(cell), cell)
			} else {
				p.Hang("  ", "  ", ToneOf(cell), strings.TrimLeft(label, " ")+cell)
			}
		}
	}
}
