package publish

import (
	"strings"
	"unicode"

	"okstra/internal/text"
)

// A line is one of a template or of a pull request's text.
type line struct {
	raw string
	// seen is what is left of it for a reader, without comments and outer space.
	seen string
	// level is that of a heading, or 0. A line in bold counts as the lowest heading.
	level int
	title string
	// code marks a line of a fenced block. Nothing can be put after a line that continues.
	code, continues bool
}

const boldLevel = 7

var (
	heading     = text.Pattern(`^(#{1,6})\s+(.+)`)
	boldHeading = text.Pattern(`^\*\*([^*]+)\*\*:?(\s+\*[^*]+\*:?)?$`)
	underline   = text.Pattern(`^(={3,}|-{3,})$`)
	checkbox    = text.Pattern(`^(?:[-*+]|\d+[.)])\s+\[([ xX]?)\]\s+(.+)`)
	// A link that nothing uses is the other way to write a comment, as in [//]: # "words".
	linkComment = text.Pattern(`^\[[^\]]+\]:\s*(#|<>)(\s|$)`)
	// codeOrComment finds both at once, since either hides the other.
	codeOrComment = text.Pattern("(?ms)^ *```[^`\\n]*$.*?(?:^ *```|\\z)|^ *~~~.*?(?:^ *~~~|\\z)|`[^`\\n]+`|<!--.*?(?:-->|\\z)")
)

func linesOf(markdown string) []line {
	var lines []line
	for raw := range strings.SplitSeq(markdown, "\n") {
		lines = append(lines, line{raw: raw})
	}
	var seen strings.Builder
	done, at := 0, 0
	for _, span := range codeOrComment().FindAllStringIndex(markdown, -1) {
		before, found := markdown[done:span[0]], markdown[span[0]:span[1]]
		at += strings.Count(before, "\n")
		breaks, isComment := strings.Count(found, "\n"), strings.HasPrefix(found, "<!--")
		for i := at; i <= at+breaks && breaks > 0; i++ {
			lines[i].code, lines[i].continues = !isComment, i < at+breaks
		}
		if isComment {
			found = strings.Repeat("\n", breaks)
		}
		seen.WriteString(before + found)
		done, at = span[1], at+breaks
	}
	for i, words := range strings.Split(seen.String()+markdown[done:], "\n") {
		if lines[i].code || !linkComment().MatchString(words) {
			lines[i].seen = strings.TrimSpace(words)
		}
	}
	for i := range lines {
		lines[i].findHeading(lines[i+1:])
	}
	return lines
}

func (l *line) findHeading(rest []line) {
	marked, bold := heading().FindStringSubmatch(l.seen), boldHeading().FindStringSubmatch(l.seen)
	switch {
	case l.code:
	case marked != nil:
		l.level, l.title = len(marked[1]), marked[2]
	case bold != nil:
		l.level, l.title = boldLevel, bold[1]
	case len(rest) > 0 && underline().MatchString(rest[0].seen) && strings.IndexFunc(l.seen, unicode.IsLetter) == 0:
		l.level, l.title, l.continues = 2, l.seen, true
		if rest[0].seen[0] == '=' {
			l.level = 1
		}
	}
}

// topic is a heading's title without the number or picture that leads it.
func (l line) topic() string {
	return strings.TrimLeftFunc(l.title, func(r rune) bool { return !unicode.IsLetter(r) })
}

// hasWords reports whether l says something, as a rule, a fence or an empty bullet does not.
func (l line) hasWords() bool {
	isFence := l.code && (strings.HasPrefix(l.seen, "```") || strings.HasPrefix(l.seen, "~~~"))
	return !isFence && strings.ContainsFunc(l.seen, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// withoutComments drops the HTML comments of markdown, and the lines that held nothing else. Code keeps its own.
func withoutComments(markdown string) string {
	const gone = "\x00"
	marked := codeOrComment().ReplaceAllStringFunc(markdown, func(found string) string {
		if strings.HasPrefix(found, "<!--") {
			return gone
		}
		return found
	})
	var kept strings.Builder
	for raw := range strings.Lines(marked) {
		if rest := strings.ReplaceAll(raw, gone, ""); rest == raw || strings.TrimSpace(rest) != "" {
			kept.WriteString(rest)
		}
	}
	return kept.String()
}
