package publish

import (
	"strings"
	"unicode"

	"okstra/internal/text"
	"okstra/internal/text/markdown"
)

// A line is one of a template or of a pull request's text.
type line struct{ markdown.Line }

// A line in bold counts as the lowest heading.
const boldLevel = 7

var (
	boldHeading = text.Pattern(`^\*\*([^*]+)\*\*:?(\s+\*[^*]+\*:?)?$`)
	checkbox    = text.Pattern(`^(?:[-*+]|\d+[.)])\s+\[([ xX]?)\]\s+(.+)`)
)

func linesOf(source string) (lines []line) {
	for _, l := range markdown.Seen(source) {
		if bold := boldHeading().FindStringSubmatch(l.Text); bold != nil && !l.Code {
			l.Level, l.Title = boldLevel, bold[1]
		}
		lines = append(lines, line{l})
	}
	return lines
}

// topic is a heading's title without the number or picture that leads it.
func (l line) topic() string {
	return strings.TrimLeftFunc(l.Title, func(r rune) bool { return !unicode.IsLetter(r) })
}

// hasWords reports whether l says something, as a rule, a fence or an empty bullet does not.
func (l line) hasWords() bool {
	return !l.Fence && strings.ContainsFunc(l.Text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}
