package look

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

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
