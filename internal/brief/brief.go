// Package brief reads what an operator asks for: typed text, or Markdown with optional YAML front matter.
package brief

import (
	"cmp"
	"io"
	"regexp"
	"strings"
	"sync"

	"okstra/internal/text"
	"okstra/internal/textfile"
)

const (
	// MaxSize is the most bytes of a brief. It leaves room for 2 MB of text in any encoding.
	MaxSize = 8 << 20

	maxTitleRunes = 100
	// maxQuestions is far more than an operator would answer, and keeps the intake quick.
	maxQuestions = 100
)

// Confirmations says how far the reporter has confirmed what the brief assumes.
type Confirmations string

// The values of the front matter's reporter-confirmations.
const (
	Complete Confirmations = "complete" // also when the key is absent
	Partial  Confirmations = "partial"
	Skipped  Confirmations = "skipped"
	Pending  Confirmations = "pending"
)

// A Brief is a request and what okstra reads out of it. Its rows come without their prefix.
type Brief struct {
	// Text is the whole brief, in the reporter's words.
	Text string
	// Title is one line that is safe to draw.
	Title         string
	Confirmations Confirmations
	// OpenQuestions are the intent-check: and conversion-block: rows without a [CONFIRMED …] mark.
	OpenQuestions []string
	Terminology   []string
	ADRCandidates []string
}

// Body returns the text after the front matter.
func (b Brief) Body() string {
	_, body, _ := splitFrontMatter(unwrapped(b.Text), "") // it was read when the brief was
	return body
}

// Read decodes and parses a brief. Errors call it name.
func Read(r io.Reader, name string) (Brief, error) {
	source, err := textfile.Read(r, name, MaxSize)
	if err != nil {
		return Brief{}, err
	}
	return parse(source, name)
}

// Parse reads a brief that was typed, or the Text of an earlier one.
func Parse(source string) (Brief, error) {
	return Read(strings.NewReader(source), "brief")
}

func parse(source, name string) (Brief, error) {
	if len(source) > MaxSize {
		return Brief{}, textfile.TooLarge(name, MaxSize)
	}
	front, body, err := splitFrontMatter(unwrapped(source), name)
	if err != nil {
		return Brief{}, err
	}
	title := cmp.Or(front.title, firstWords(body))
	if title == "" {
		return Brief{}, textfile.Errorf(name, 0, "the brief is empty; say what the task is")
	}
	b := Brief{Text: source, Title: shorten(title), Confirmations: cmp.Or(front.confirmations, Complete)}
	for row := range rows(body) {
		b.addRow(row)
	}
	if asked := len(b.OpenQuestions) + len(b.Terminology); asked > maxQuestions {
		return Brief{}, textfile.Errorf(name, 0, "%d rows would each become a question, and the limit is %d; "+
			"settle some, or put a list of terms in .okstra/glossary.md", asked, maxQuestions)
	}
	return b, nil
}

// A brief that was copied from a chat often comes inside a Markdown fence, or has one around its front matter.
var wrappers = sync.OnceValue(func() []*regexp.Regexp {
	return []*regexp.Regexp{
		regexp.MustCompile("(?is)\\A(\\s*)(?:`{3,}|~{3,}) *(?:md|markdown) *(\\n.*\\n)(?:`{3,}|~{3,})\\s*\\z"),
		regexp.MustCompile("(?s)\\A(\\s*)(?:`{3,}|~{3,})\\w* *(\\n--- *\\n.*?\\n)(?:`{3,}|~{3,}) *(\\n|\\z)"),
	}
})

// unwrapped returns source with such a fence left blank, so that lines keep their numbers.
func unwrapped(source string) string {
	for _, wrapper := range wrappers() {
		if wrapper.MatchString(source) {
			return wrapper.ReplaceAllString(source, "${1}${2}${3}")
		}
	}
	return source
}

var headingMarks = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^#+( |$)| #+$`)
})

// firstWords returns the first line that is more than a rule or a fence.
func firstWords(body string) string {
	for line := range strings.Lines(body) {
		line = headingMarks().ReplaceAllString(text.Line(line), "")
		if strings.Trim(line, "-=*_`~ ") != "" {
			return line
		}
	}
	return ""
}

func shorten(title string) string {
	runes := 0
	for i := range title {
		if runes++; runes == maxTitleRunes {
			return strings.TrimSpace(title[:i]) + "…"
		}
	}
	return title
}
