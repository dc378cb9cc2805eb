package report

import (
	"bytes"
	"fmt"
	"html"
	"strings"
	"unicode"
	"unicode/utf8"

	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/internal/report/page"
	"okstra/internal/text"
	"okstra/schemas"
)

// Markdown returns r as Markdown with English labels.
func Markdown(r schemas.Report) []byte { return Reader{}.Markdown(r) }

// Markdown returns r as Markdown.
func (rd Reader) Markdown(r schemas.Report) []byte { return rd.Lay(r).Markdown() }

// Markdown returns d as GitHub-flavoured Markdown, in which no text of a worker or a brief is markup.
func (d Document) Markdown() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# %s\n\n%s\n", inline(text.Line(d.title)), paragraphs(d.byline, ""))
	for i, part := range d.parts {
		switch title := text.Line(part.Title); {
		case d.opens(i):
			fmt.Fprintf(&out, "\n<details>\n<summary>%s</summary>\n", html.EscapeString(title))
		case part.kind == kindEntry:
			fmt.Fprintf(&out, "\n### %s\n", inline(title))
		default:
			fmt.Fprintf(&out, "\n## %s\n", inline(title))
		}
		for _, block := range part.Blocks {
			if caption := text.Line(block.Caption); caption != "" {
				fmt.Fprintf(&out, "\n**%s**\n", inline(caption))
			}
			fmt.Fprintf(&out, "\n%s\n", markdownBlock(block, d.language))
		}
		if d.closes(i) {
			out.WriteString("\n</details>\n")
		}
	}
	return out.Bytes()
}

func markdownBlock(b schemas.Block, language lang.Language) string {
	switch {
	case b.Text != "":
		return paragraphs(b.Text, "")
	case b.Code != "":
		code, fence := cleanCode(b.Code), "```"
		for strings.Contains(code, fence) {
			fence += fence
		}
		return fence + "text\n" + code + "\n" + fence
	case len(b.Items) > 0:
		return bullets(b.Items)
	case len(b.Graph) > 0:
		return bullets(list.Map(b.Graph, func(n schemas.Node) string { return join(": ", n.ID, page.Describe(n, language)) }))
	default:
		return markdownTable(page.Tidy(b.Table))
	}
}

// cleanCode is [text.Clean] for a file, where tabs can stay.
func cleanCode(code string) string {
	return strings.TrimRight(strings.Join(list.Map(strings.Split(code, "\t"), text.Clean), "\t"), "\n")
}

func bullets(items []string) string {
	return strings.Join(list.Map(items, func(item string) string { return "- " + paragraphs(item, "  ") }), "\n")
}

func markdownTable(t schemas.Table) string {
	if page.Headless(t) {
		return bullets(list.Map(t.Rows, func(row []string) string { return join(": ", row...) }))
	}
	row := func(cells []string) string {
		return "| " + strings.Join(list.Map(cells, func(cell string) string {
			return strings.ReplaceAll(inline(text.Line(strings.ReplaceAll(cell, "\n", dot))), "|", `\|`)
		}), " | ") + " |"
	}
	return row(t.Head) + "\n" + strings.Repeat("|---", len(t.Head)) + "|\n" + strings.Join(list.Map(t.Rows, row), "\n")
}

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
