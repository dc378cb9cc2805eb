// Package look is how the console looks: styles named by role, a shape for
// each state, and ways to fit styled text into terminal cells.
//
// Colour only repeats what a shape or a word already says, so every screen still reads under NO_COLOR.
package look

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"okstra/internal/lang"
	"okstra/internal/report/page"
	"okstra/schemas"
)

// A Theme holds a style for each role, and the language that texts are worded in.
type Theme struct {
	lang.Language
	// Dark says which kind of background the styles are for.
	Dark bool

	Text   Style // the terminal's own foreground
	Strong Style
	Dim    Style // labels, hints, times
	Accent Style // what is live or has the focus
	Good   Style
	Warn   Style // what needs the operator
	Bad    Style

	Title   Style
	Banner  Style // reversed, so that it shows without colour
	Key     Style // a key's name in a hint
	Code    Style
	Border  Style // the lines of a box
	Added   Style
	Removed Style
}

// In returns the theme in a language.
func (t Theme) In(language lang.Language) Theme {
	t.Language = language
	return t
}

// New returns the English theme for a dark or a light background.
func New(dark bool) Theme {
	// Each is a colour of the 256 palette, so it is the same with or without true colour.
	ink := func(onLight, onDark ansi.IndexedColor) ansi.Style {
		if dark {
			return ansi.Style{}.ForegroundColor(onDark)
		}
		return ansi.Style{}.ForegroundColor(onLight)
	}
	accent, good, warn, bad := ink(25, 75), ink(22, 114), ink(94, 221), ink(160, 210)
	return Theme{
		Dark: dark,

		Strong: styleOf(ansi.Style{}.Bold()),
		Dim:    styleOf(ink(241, 246)),
		Accent: styleOf(accent),
		Good:   styleOf(good),
		Warn:   styleOf(warn),
		Bad:    styleOf(bad),

		Title:   styleOf(accent.Bold()),
		Banner:  styleOf(warn.Reverse(true)),
		Key:     styleOf(accent.Bold()),
		Code:    styleOf(ink(23, 116)),
		Border:  styleOf(ink(248, 240)),
		Added:   styleOf(good),
		Removed: styleOf(bad),
	}
}

// A Style is a colour and a weight. The zero Style leaves text as it is.
//
// A frame styles hundreds of words, and a Lip Gloss style would measure, pad and frame each of them.
type Style struct{ opening string }

func styleOf(attributes ansi.Style) Style { return Style{attributes.String()} }

// Opening returns the escape sequence that starts the style.
func (s Style) Opening() string { return s.opening }

// Render returns text in the style. Each line opens and closes it, so that any row can be drawn alone.
func (s Style) Render(text string) string {
	if s.opening == "" || text == "" {
		return text
	}
	if strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\n", ansi.ResetStyle+"\n"+s.opening)
	}
	return s.opening + text + ansi.ResetStyle
}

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
