package look

import (
	"okstra/internal/report/page"
	"okstra/schemas"
)

// The shapes, each one cell wide. Reports use the same ones.
const (
	Done     = page.Done
	Failed   = page.Failed
	Live     = page.Live
	Waiting  = page.Waiting
	Alert    = page.Alert
	Stopped  = page.Stopped
	Late     = page.Late
	Author   = page.Author
	Pointer  = page.Pointer
	Ellipsis = "…"
)

// A Glyph is the shape and the style of a state.
type Glyph struct {
	Shape string
	Style Style
}

// String returns the shape in its style.
func (g Glyph) String() string { return g.Style.Render(g.Shape) }

// With returns the shape and a label, both in the glyph's style.
func (g Glyph) With(label string) string { return g.Style.Render(g.Shape + " " + label) }

// Status returns the glyph of a run's status.
func (t Theme) Status(s schemas.Status) Glyph { return t.glyph(page.StatusMark(s)) }

// Dispatch returns the glyph of a dispatch's status, which is empty before the first.
func (t Theme) Dispatch(s schemas.DispatchStatus) Glyph { return t.glyph(page.DispatchMark(s)) }

// Class returns the glyph of a finding's class, which is empty while it is in the queue.
func (t Theme) Class(c schemas.Class) Glyph { return t.glyph(page.ClassMark(c)) }

// Verdict returns the glyph of a vote, which is empty until it is cast.
func (t Theme) Verdict(v schemas.Verdict) Glyph { return t.glyph(page.VerdictMark(v)) }

func (t Theme) glyph(shape string) Glyph { return Glyph{shape, t.Tone(page.ToneOf(shape))} }

// Tone returns the style of a report's tone.
func (t Theme) Tone(tone page.Tone) Style {
	switch tone {
	case page.Strong:
		return t.Strong
	case page.Dim:
		return t.Dim
	case page.Accent:
		return t.Accent
	case page.Good:
		return t.Good
	case page.Warn:
		return t.Warn
	case page.Bad:
		return t.Bad
	case page.Heading:
		return t.Title
	case page.Rule:
		return t.Border
	case page.Code:
		return t.Code
	default:
		return t.Text
	}
}
