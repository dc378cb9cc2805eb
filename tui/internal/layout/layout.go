// Package layout arranges rows of styled text: boxes, grids, overlays, and windows on long lists.
package layout

import (
	"iter"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/look"
)

// Sides and Ends are the cells and the rows that a box takes around its content.
const (
	Sides = 4
	Ends  = 2
)

// A Box is a border with a label at each corner.
type Box struct {
	Style look.Style
	// Heavy draws thick lines, which show the focus without colour.
	Heavy                   bool
	TopLeft, TopRight       string
	BottomLeft, BottomRight string
}

// Draw returns rows inside the box, each exactly width wide.
func (b Box) Draw(rows []string, width int) []string {
	lines := lipgloss.RoundedBorder()
	if b.Heavy {
		lines = lipgloss.ThickBorder()
	}
	side := b.Style.Render(lines.Left)
	boxed := make([]string, 0, len(rows)+Ends)
	boxed = append(boxed, b.edge(lines.TopLeft, lines.Top, lines.TopRight, b.TopLeft, b.TopRight, width))
	for _, row := range rows {
		boxed = append(boxed, side+" "+look.Fit(row, width-Sides)+" "+side)
	}
	return append(boxed, b.edge(lines.BottomLeft, lines.Top, lines.BottomRight, b.BottomLeft, b.BottomRight, width))
}

func (b Box) edge(start, line, end, left, right string, width int) string {
	room := width - Sides
	label := func(s string, most int) string {
		if s == "" || most < 4 {
			return ""
		}
		s = " " + look.Truncate(s, most-2) + " "
		room -= look.Width(s)
		return s
	}
	right = label(right, room/2)
	left = label(left, room)
	return b.Style.Render(start+line) + left + b.Style.Render(strings.Repeat(line, max(room, 0))) + right + b.Style.Render(line+end)
}

// Overlay returns the backdrop, faded, with box drawn over it from at.
func Overlay(backdrop, box []string, x, y, width int, faded look.Style) []string {
	rows := make([]string, len(backdrop))
	for i, row := range backdrop {
		row = look.Fit(ansi.Strip(row), width)
		if i < y || i >= y+len(box) {
			rows[i] = faded.Render(row)
			continue
		}
		end := x + look.Width(box[i-y])
		right := ansi.TruncateLeft(row, end, "")
		if look.Width(right) > width-end { // the edge fell inside a wide character
			right = ansi.TruncateLeft(row, end+1, "")
		}
		rows[i] = faded.Render(look.Pad(ansi.Truncate(row, x, ""), x)) + box[i-y] + faded.Render(look.PadLeft(right, width-end))
	}
	return rows
}

// Fill returns exactly height rows: the first of rows, and then empty ones.
func Fill(rows []string, height int) []string {
	filled := make([]string, max(height, 0))
	copy(filled, rows)
	return filled
}

// Last returns at most the last n rows.
func Last(rows []string, n int) []string { return rows[max(len(rows)-max(n, 0), 0):] }

// Inset returns rows with a margin on the left, cut to width.
func Inset(rows []string, width int) []string {
	return list.Map(rows, func(row string) string { return look.Truncate(" "+row, width) })
}

// Hang wraps s after a label, with its further lines under its first.
func Hang(label, s string, width int) []string {
	indent := look.Width(label)
	rows := look.Wrap(s, max(width-indent, 1))
	for i, row := range rows {
		rows[i], label = label+row, look.Spaces(indent)
	}
	return rows
}

// Beside joins columns of equal height, each of even width, side by side.
func Beside(columns ...[]string) []string {
	rows, parts := make([]string, len(columns[0])), make([]string, len(columns))
	for y := range rows {
		for x, column := range columns {
			parts[x] = column[y]
		}
		rows[y] = strings.Join(parts, "")
	}
	return rows
}

const (
	narrowestTile = 34
	lowestTile    = 4
	// A tile reads best when it has about this many columns for each row.
	tileAspect = 3.5
	// A grid whose last row is short is taken only when its tiles are clearly better.
	raggedPenalty = 0.7
)

// Columns returns how many of n tiles to put in a row of an area, or 0 if they cannot all have a box.
func Columns(n, width, height int) int {
	best, bestScore := 0, 0.0
	for columns := 1; columns <= n && width/columns >= narrowestTile; columns++ {
		rows := (n + columns - 1) / columns
		score := min(float64(width/columns)/tileAspect, float64(height/rows))
		if n%columns != 0 {
			score *= raggedPenalty
		}
		if height/rows >= lowestTile && score > bestScore {
			best, bestScore = columns, score
		}
	}
	return best
}

// Share returns the size of part i when total is divided evenly into n.
func Share(total, n, i int) int { return total*(i+1)/n - total*i/n }

const wheelRows = 3

// A Pager is a window on a long text.
type Pager struct{ top, height, total int }

// Move scrolls as the key called name asks.
func (p *Pager) Move(name string) {
	p.top = clamp(p.top+distance(name, p.height, p.total, wheelRows), p.total-p.height)
}

// Window returns the rows that are in view.
func (p *Pager) Window(rows []string, height int) []string {
	p.height, p.total = max(height, 0), len(rows)
	p.top = clamp(p.top, p.total-p.height)
	return rows[p.top:min(p.top+p.height, p.total)]
}

// InView returns the index of the first row in view, and how many are.
func (p *Pager) InView() (top, rows int) { return p.top, p.height }

// Scrolls reports whether some of the text was out of view when it was last drawn.
func (p *Pager) Scrolls() bool { return p.total > p.height }

// AtEnd reports whether the last row is in view.
func (p *Pager) AtEnd() bool { return p.top+p.height >= p.total }

// Place says where the window is, and nothing when all is in view.
func (p *Pager) Place(l lang.Language) string {
	switch {
	case !p.Scrolls():
		return ""
	case p.AtEnd():
		return l.T("↑ end")
	default:
		return l.T("↓ %d more", p.total-p.top-p.height)
	}
}

// A List is a window on rows of which one is selected.
type List struct {
	At                 int
	top, height, total int
}

// Move selects another row, as the key called name asks.
func (l *List) Move(name string) {
	l.At = clamp(l.At+distance(name, l.height, l.total, 1), l.total-1)
}

// Resize tells the list how many rows it has.
func (l *List) Resize(total int) { l.total, l.At = total, clamp(l.At, total-1) }

// Window yields the indexes of the rows that are in view, the selected one among them.
func (l *List) Window(total, height int) iter.Seq[int] {
	l.Resize(total)
	l.height = max(height, 0)
	l.top = clamp(max(min(l.top, l.At), l.At-l.height+1), total-l.height)
	return func(yield func(int) bool) {
		for i := l.top; i < min(l.top+l.height, total); i++ {
			if !yield(i) {
				return
			}
		}
	}
}

// Cycle returns the index after i among n, or the one before for a key that goes back.
func Cycle(i, n int, name string) int { return (i + n + keys.Direction(name)) % max(n, 1) }

func distance(name string, page, total, wheel int) int {
	rows := 1
	switch name {
	case "pgup", "pgdown":
		rows = max(page-1, 1)
	case "home", "end":
		rows = total
	case keys.WheelUp, keys.WheelDown:
		rows = wheel
	}
	return rows * keys.Direction(name)
}

func clamp(i, most int) int { return max(min(i, most), 0) }

// A Memo keeps a value until what it was made from changes.
type Memo[K comparable, V any] struct {
	key   K
	value V
	made  bool
}

// Get returns the value for key, calling build only if the last was for another.
func (m *Memo[K, V]) Get(key K, build func() V) V {
	if !m.made || m.key != key {
		m.key, m.value, m.made = key, build(), true
	}
	return m.value
}
