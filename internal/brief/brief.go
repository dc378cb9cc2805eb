// Package brief reads what an operator asks for: typed text, or Markdown with optional YAML front matter.
package brief

import (
	"cmp"
	"io"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/text"
	"okstra/internal/text/markdown"
	"okstra/internal/text/textfile"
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
	Complete Confirmations = "complete"
	Partial  Confirmations = "partial"
	Skipped  Confirmations = "skipped"
	Pending  Confirmations = "pending"
)

// A Brief is a request and what okstra reads out of it.
type Brief struct {
	// Text is the whole brief, as it was written.
	Text string
	// Title is one line that is safe to draw.
	Title string
	// Confirmations is empty when the front matter does not say.
	Confirmations Confirmations
	// Fields holds the keys of the front matter that have a value, in their usual spelling.
	Fields map[string]Field
	Rows   []Row
	// ADRCandidates are the words of the adr-candidate: rows.
	ADRCandidates []string
}

// Field returns a key of the front matter, unless it is absent or empty.
func (b Brief) Field(key string) (Field, bool) {
	field, ok := b.Fields[key]
	return field, ok
}

// List returns the values of a key of the front matter.
func (b Brief) List(key string) []string { return b.Fields[key].Values }

// Filled returns the brief as workers and reports get it: without what is left of a template.
func (b Brief) Filled() string { return filled(b.Text) }

// Body returns what is filled in after the front matter, less what strangers wrote.
func (b Brief) Body() string {
	front, _ := splitFrontMatter(unwrapped(b.Filled()), "") // it was read when the brief was
	return askedFor(front.before + front.after)
}

// numbered returns the text without front matter, hints and what is quoted from a forge, each line in its place.
func (b Brief) numbered() string { return ownWords(b.withQuotations()) }

func (b Brief) withQuotations() string {
	front, _ := splitFrontMatter(unwrapped(b.Text), "") // it was read when the brief was
	return front.numbered()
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
	front, err := splitFrontMatter(unwrapped(source), name)
	if err != nil {
		return Brief{}, err
	}
	b := Brief{Text: source, Confirmations: front.confirmations, Fields: front.fields}
	body := ownWords(front.numbered())
	_, fromTemplate := b.Field(typeKey)
	title := cmp.Or(front.title, firstWords(front.numbered(), fromTemplate))
	switch {
	case title == "" && fromTemplate:
		return Brief{}, textfile.Errorf(name, 0, "the template is not filled in; say what the task is under %q", sourceTitle)
	case title == "":
		return Brief{}, textfile.Errorf(name, 0, "the brief is empty; say what the task is")
	}
	b.Title, b.Rows = shorten(title), slices.Collect(rows(body))
	asked := 0
	for _, row := range b.Rows {
		if row.Prefix == ADRCandidate {
			b.ADRCandidates = append(b.ADRCandidates, row.Words)
		} else if row.Prefix == Terminology || row.unconfirmed() {
			asked++
		}
	}
	if asked > maxQuestions {
		return Brief{}, textfile.Errorf(name, 0, "%d rows would each become a question, and the limit is %d; "+
			"settle some, or put a list of terms in .okstra/glossary.md", asked, maxQuestions)
	}
	return b, nil
}

// A brief that was copied from a chat often comes inside a Markdown fence, or has one around its front matter.
var wrappers = []func() *regexp.Regexp{
	text.Pattern("(?is)\\A(\\s*)(?:`{3,}|~{3,}) *(?:md|markdown) *(\\n.*\\n)(?:`{3,}|~{3,})\\s*\\z"),
	text.Pattern("(?s)\\A(\\s*)(?:`{3,}|~{3,})\\w* *(\\n--- *\\n.*?\\n)(?:`{3,}|~{3,}) *(\\n|\\z)"),
}

// unwrapped returns source with such a fence left blank, so that lines keep their numbers.
func unwrapped(source string) string {
	for _, wrapper := range wrappers {
		if wrapper().MatchString(source) {
			return wrapper().ReplaceAllString(source, "${1}${2}${3}")
		}
	}
	return source
}

// firstWords returns the first line that is more than a rule, a fence or, in a template, one of its headings or a placeholder.
func firstWords(body string, fromTemplate bool) string {
	for l := range markdown.Lines(body) {
		line := cmp.Or(l.Title, text.Line(l.Text))
		if strings.Trim(line, "#-=*_`~ ") != "" && (!fromTemplate || (!isTemplateHeading(line) && !placeholder().MatchString(line))) {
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
