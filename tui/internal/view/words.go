package view

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"okstra/internal/config"
	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
)

// Dot sets the parts of a line apart.
const Dot = " · "

// Join puts dots between the parts that are not empty.
func Join(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), Dot)
}

// Tally words a count, and is empty for none.
func (e *Env) Tally(n int, count lang.Key) string {
	if n == 0 {
		return ""
	}
	return e.T(count, n)
}

// Elapsed writes d as 41s or 1h2m3s.
func (e *Env) Elapsed(d time.Duration) string {
	units := strings.NewReplacer("h", e.Name("unit", "h"), "m", e.Name("unit", "m"), "s", e.Name("unit", "s"))
	return units.Replace(max(d, 0).Round(time.Second).String())
}

// When writes a moment in a way that needs no timer to stay true.
func (e *Env) When(t time.Time) string {
	now := e.Now()
	switch t = t.In(now.Location()); {
	case t.IsZero():
		return ""
	case t.Format(time.DateOnly) == now.Format(time.DateOnly):
		return t.Format("15:04")
	default:
		return t.Format(e.Name("date layout", "Jan 2"))
	}
}

// Cost is empty until something has been spent.
func (e *Env) Cost(u schemas.Usage) string {
	if u.Cost == nil && u.Tokens() == 0 {
		return ""
	}
	return e.Name("cost", report.Cost(u))
}

// Prose wraps text that came from outside.
func Prose(s string, width int) []string { return look.Wrap(text.Clean(s), width) }

// Paragraphs sets blocks of rows apart, leaving out those that are empty.
func Paragraphs(blocks ...[]string) []string {
	var rows []string
	for _, block := range blocks {
		if len(rows) > 0 && len(block) > 0 {
			rows = append(rows, "")
		}
		rows = append(rows, block...)
	}
	return rows
}

// Worded returns what word makes of each of the sentences.
func Worded(sentences []string, word func(string) string) []string {
	return list.Map(sentences, func(sentence string) string { return word(sentence) })
}

// Bullets hangs each item, which came from outside, after a mark.
func Bullets(mark string, items []string, width int) []string {
	var rows []string
	for _, item := range items {
		rows = append(rows, layout.Hang(mark+" ", text.Clean(item), width)...)
	}
	return rows
}

// RunTitle names a run, or as much of one as ref has.
func (e *Env) RunTitle(ref Ref) string {
	title := Join(e.Theme.Strong.Render(text.Line(ref.TaskID().String())), text.Line(ref.Type))
	if ref.Seq > 1 {
		title += e.Theme.Dim.Render(fmt.Sprintf(" #%d", ref.Seq))
	}
	return title
}

// NeedsYou words the size of the inbox for a header.
func (e *Env) NeedsYou() string {
	n := len(e.Inbox) + len(e.Pulls)
	if n == 0 {
		return ""
	}
	return e.Theme.Warn.Render(e.N(n, "1 needs you", "%d need you"))
}

// Provider names a worker's provider, with its effort, as a request does.
func Provider(w run.Worker) string {
	return config.Worker{Provider: w.Provider, Effort: w.Effort}.String()
}
