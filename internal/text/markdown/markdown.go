// Package markdown says what each line of a Markdown text is. It goes by lines, since its callers point at them and put text between them.
package markdown

import (
	"iter"
	"strings"

	"okstra/internal/text"
)

// A Line is one of a text, without its line end.
type Line struct {
	Number int
	Raw    string
	// Text has no outer space and, from [Seen], no comment.
	Text string
	// Level and Title are those of a heading. One in a quotation or after a list's marker is text.
	Level int
	Title string
	// Code marks a line of a fenced block, and Fence its first and last.
	Code, Fence bool
	// Continues marks a line that nothing can be put after: one with an underline, or within code or a comment.
	Continues bool
}

var headingMarks = text.Pattern(`^#+( |$)| #+$`)

// Lines yields the lines of source. A comment is text like any other, as it is to a model.
func Lines(source string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		marks, number := marksOf(source), 0
		for raw := range strings.SplitSeq(source, "\n") {
			m := marks[number]
			number++
			l := Line{Number: number, Raw: raw, Text: strings.TrimSpace(raw), Code: m.code, Fence: m.fence, Continues: m.continues}
			if m.level > 0 && (m.continues || strings.HasPrefix(l.Text, "#")) {
				l.Level, l.Title = int(m.level), headingMarks().ReplaceAllString(text.Line(l.Text), "")
			}
			if !yield(l) {
				return
			}
		}
	}
}

// A link that nothing uses is the other way to write a comment, as in [//]: # "words".
var linkComment = text.Pattern(`^\[[^\]]+\]:\s*(#|<>)(\s|$)`)

// Seen returns the lines of source as they are to someone who sees it drawn.
func Seen(source string) (lines []Line) {
	continues := map[int]bool{}
	shown := replaceComments(source, func(first int, comment string) string {
		breaks := strings.Count(comment, "\n")
		for i := range breaks {
			continues[first+i] = true
		}
		return strings.Repeat("\n", breaks)
	})
	raw := strings.Split(source, "\n")
	for l := range Lines(shown) {
		l.Raw, l.Continues = raw[len(lines)], l.Continues || continues[len(lines)]
		if !l.Code && linkComment().MatchString(l.Text) {
			l.Text = ""
		}
		lines = append(lines, l)
	}
	return lines
}

// WithoutComments drops the HTML comments of source, and the lines that held nothing else. Code keeps its own.
func WithoutComments(source string) string {
	const gone = "\x00"
	var kept strings.Builder
	for raw := range strings.Lines(replaceComments(source, func(int, string) string { return gone })) {
		if rest := strings.ReplaceAll(raw, gone, ""); rest == raw || strings.TrimSpace(rest) != "" {
			kept.WriteString(rest)
		}
	}
	return kept.String()
}

var spanOrComment = text.Pattern("`[^`\\n]+`|<!--")

// replaceComments gives with each comment, and the index of its first line. Unlike CommonMark's, one may start in a heading and end beneath it.
func replaceComments(source string, with func(first int, comment string) string) string {
	var out strings.Builder
	marks, done, counted, line := marksOf(source, htmlBlocks), 0, 0, 0
	for _, at := range spanOrComment().FindAllStringIndex(source, -1) {
		line, counted = line+strings.Count(source[counted:at[0]], "\n"), at[0]
		if at[0] < done || source[at[0]] == '`' || marks[line].code {
			continue
		}
		_, after, _ := strings.Cut(source[at[1]:], "-->")
		end := len(source) - len(after)
		out.WriteString(source[done:at[0]] + with(line, source[at[0]:end]))
		done = end
	}
	return out.String() + source[done:]
}
