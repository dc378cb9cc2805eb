package report

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"okstra/internal/text"
)

// People read report.md raw too, so a character is escaped only where Markdown could take it for markup:
// snake_case, a * b, items[0] and x < 3 stay as they are.

// paragraphs returns s as Markdown with its line breaks kept. Each line but the first starts with indent.
func paragraphs(s, indent string) string {
	var out strings.Builder
	var lineEnd string
	for line := range strings.SplitSeq(inline(strings.TrimSpace(text.Clean(s))), "\n") {
		if line = strings.TrimSpace(line); line == "" {
			lineEnd = "\n\n" + indent
			continue
		}
		out.WriteString(lineEnd + escapeLineStart(line))
		lineEnd = "  \n" + indent
	}
	return out.String()
}

// escapeLineStart keeps a line from opening a heading, list, quote, rule, table or link definition.
func escapeLineStart(line string) string {
	word, _, _ := strings.Cut(line, " ")
	if number := strings.TrimLeft(word, "0123456789"); number != word && (number == "." || number == ")") {
		return line[:len(word)-1] + `\` + line[len(word)-1:]
	}
	if startsWithAny(line, ">[") || strings.Trim(word, "#") == "" || word == "-" || word == "+" || word == "*" ||
		strings.Trim(line, "-=|: ") == "" {
		return `\` + line
	}
	return line
}

// inline escapes what could be markup within the lines of clean text.
func inline(s string) string {
	var out strings.Builder
	tildes := strings.Count(s, "~")
	for i := range len(s) {
		c, before, after := s[i], s[:i], s[i+1:]
		switch {
		case c == '<' && !startsWithAny(after, " ="):
			out.WriteString("&lt;") // some renderers do not know \<
			continue
		case c == '~' && tildes > 1, isMarkup(c, before, after):
			out.WriteByte('\\')
		}
		out.WriteByte(c)
	}
	return out.String()
}

func isMarkup(c byte, before, after string) bool {
	const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"
	switch c {
	case '`':
		return true
	case '\\':
		return after == "" || startsWithAny(after, punctuation+" \n")
	case '*':
		return !strings.HasSuffix(before, " ") || !strings.HasPrefix(after, " ")
	case '_':
		previous, _ := utf8.DecodeLastRuneInString(before)
		next, _ := utf8.DecodeRuneInString(after)
		return !isAlphanumeric(previous) || !isAlphanumeric(next)
	case '(': // with no link definitions in the file, only "](" makes a link
		return strings.HasSuffix(before, "]")
	case '&':
		name := strings.TrimLeftFunc(after, func(r rune) bool { return r == '#' || isAlphanumeric(r) })
		return name != after && strings.HasPrefix(name, ";")
	case '#': // the closing marks of a heading
		return (before == "" || strings.HasSuffix(before, " ")) && strings.TrimLeft(after, "#") == ""
	case ':':
		return strings.HasPrefix(after, "//")
	case '.':
		return len(before) >= 3 && strings.EqualFold(before[len(before)-3:], "www")
	case '@':
		return before != "" && !strings.HasSuffix(before, " ")
	default:
		return false
	}
}

func startsWithAny(s, characters string) bool { return s != "" && strings.Contains(characters, s[:1]) }

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
