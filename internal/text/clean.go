// Package text keeps words that came from workers, briefs and files harmless:
// no escape sequence reaches a terminal and no secret reaches the disk.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/text/unicode/norm"

	"okstra/internal/lang/say"
)

// Clean returns s as text that is safe to draw. Escape sequences, control and
// direction characters go, line ends become \n, tabs become spaces, and the rest
// is composed so that its width in cells is predictable.
func Clean(s string) string {
	if isPlainASCII(s) {
		return s
	}
	lines := strings.Split(whiteSpace.Replace(strings.ToValidUTF8(s, "\uFFFD")), "\n")
	for i, line := range lines {
		lines[i] = strings.Map(dropUnprintable, ansi.Strip(line)) // by line, so that a sequence left open hides no later one
	}
	return norm.NFC.String(strings.Join(lines, "\n"))
}

var whiteSpace = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\t", "    ", "\u2028", "\n", "\u2029", "\n")

func isPlainASCII(s string) bool {
	for i := range len(s) {
		if c := s[i]; (c < ' ' && c != '\n') || c > '~' {
			return false
		}
	}
	return true
}

// Joiners and variation selectors go too: terminals disagree on the width of the emoji they build.
func dropUnprintable(r rune) rune {
	if unicode.IsControl(r) || unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
		return -1
	}
	return r
}

// Line returns s cleaned and on one line.
func Line(s string) string {
	return say.Through(func(s string) string { return strings.Join(strings.Fields(Clean(s)), " ") }, s)
}

// Head returns at most limit bytes from the start of s, and says so when it cut.
func Head(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	for limit > 0 && !utf8.RuneStart(s[limit]) {
		limit--
	}
	return fmt.Sprintf("%s… [cut: %d more bytes]", s[:limit], len(s)-limit)
}

// Tail returns at most limit bytes from the end of s, and says so when it cut.
func Tail(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	start := len(s) - limit
	for start < len(s) && !utf8.RuneStart(s[start]) {
		start++
	}
	return fmt.Sprintf("[cut: %d earlier bytes] …%s", start, s[start:])
}

// Count returns n with its noun, as in "1 worker" and "2 workers".
func Count(n int, noun string) string {
	if n == 1 {
		return say.F("%d "+noun, n)
	}
	return say.F("%d "+noun+"s", n)
}

// ShellQuote returns word as a POSIX shell would need it typed.
func ShellQuote(word string) string {
	needsQuotes := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_./:,=@+", r)
	}
	if word != "" && !strings.ContainsFunc(word, needsQuotes) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
