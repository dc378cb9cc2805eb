package layout

import (
	"iter"

	"okstra/internal/lang"
	"okstra/tui/internal/keys"
)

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
