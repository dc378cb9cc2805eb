package report

import (
	"strings"

	"okstra/internal/text"
	"okstra/internal/text/markdown"
)

var (
	closingWords = text.Pattern(`(?i)((?:\b|_)(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?)(?:[\s\pZ:]|\n[\s\pZ]*[-*+] )*(?:issues?[\s\pZ]+)?)` +
		`((?:[\w.-]+(?:/[\w.-]+)*)?#\d+|G[HL]-\d+|https?://[^\s/]+/\S*/(?:issues|pull|work_items)/\d+)`)
	mention         = text.Pattern(`\B@[\w][\w/-]*`)
	quotedOrMention = text.Pattern("`?" + `\B@[\w][\w/-]*` + "`?")
	bullet          = text.Pattern(`^[-*+] +`)
)

// ClosingNothing returns words that a forge does not take for an order to close an issue: "fixes #1" becomes "fixes (see #1)".
func ClosingNothing(words string) string {
	for closingWords().MatchString(words) { // an address may hold another such order
		words = closingWords().ReplaceAllString(words, "${1}(see ${2})")
	}
	return words
}

// Headline returns another's words as the title of a pull request, where only backticks are markup.
func Headline(words string) string {
	return ClosingNothing(outsideCode(text.Line(words), func(s string) string {
		return mention().ReplaceAllString(strings.ReplaceAll(s, "`", "'"), "`$0`")
	}))
}

// CommitMessage returns a worker's message so that it closes nothing, and has its mentions as code. A squash merge may quote it.
func CommitMessage(message string) string {
	lines := strings.Split(message, "\n")
	for i, line := range lines {
		lines[i] = outsideCode(line, func(s string) string {
			return quotedOrMention().ReplaceAllStringFunc(s, func(found string) string { return "`" + strings.Trim(found, "`") + "`" })
		})
	}
	return ClosingNothing(strings.Join(lines, "\n"))
}

// Remark returns a worker's or a reporter's words as Markdown for a forge, where they close nothing, mention nobody and hide nothing.
// Code and bullets stay what they are, and all else becomes text. Words of several lines must start a line.
func Remark(s string) string {
	s = ClosingNothing(strings.TrimSpace(text.Clean(s)))
	fence := "```"
	for strings.Contains(s, fence) {
		fence += "`"
	}
	var out []string
	var open bool
	for l := range markdown.Lines(s) {
		switch marker := bullet().FindString(l.Text); {
		case l.Fence && strings.Contains(s, "\n"):
			out, open = append(out, fence), !open
		case open:
			out = append(out, l.Raw)
		case l.Text == "":
			out = append(out, "")
		case marker != "":
			out = append(out, "- "+remarkLine(l.Text[len(marker):]))
		default:
			out = append(out, remarkLine(l.Text))
		}
	}
	if open {
		out = append(out, fence)
	}
	return strings.Join(out, "\n")
}

func remarkLine(line string) string {
	return escapeLineStart(outsideCode(line, func(s string) string { return strings.ReplaceAll(inline(s), "@", "@&#8203;") }))
}

// outsideCode changes what a line has outside backticks, or all of it if they do not plainly pair up.
func outsideCode(line string, change func(string) string) string {
	parts := strings.Split(line, "`")
	if len(parts)%2 == 0 || strings.Contains(line, "``") {
		parts = []string{line}
	}
	for i := 0; i < len(parts); i += 2 {
		parts[i] = change(parts[i])
	}
	return strings.Join(parts, "`")
}
