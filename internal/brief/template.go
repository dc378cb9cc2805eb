package brief

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/text"
)

const sourceTitle = "Source Material"

// A section is a heading of a template, with the hint beneath it.
type section struct{ title, hint string }

// A template is what one task type's brief has of its own.
type template struct {
	taskType string
	// keys are lines of front matter, and about is the hint that explains them.
	keys, about string
	sections    []section
}

var (
	endState    = section{"End state", "What is true when the work is done, as a list. Each item must be one that can be checked."}
	constraints = section{"Constraints", "What must not change, and what is ruled out."}
	focus       = section{"Focus", "What the change is meant to do, and what worries you in it."}
	symptom     = []section{
		{"Steps to reproduce", "The command or the clicks, and what they give. Paste the error in a code fence."},
		{"Expected", "What should happen instead."},
	}
)

const (
	scopeKeys  = "scan-scope:\nout-of-scope:\n"
	scopeAbout = "Above, scan-scope and out-of-scope take paths with commas between them. Put quotes around a value that starts with *."
)

// templates has the task types that a task can start with.
var templates = []template{
	{taskType: "requirements-discovery", sections: []section{endState, constraints}},
	{taskType: "fix", sections: symptom},
	{taskType: "error-analysis", sections: append(slices.Clip(symptom), section{"Where and since when", "The version, the environment, and what last changed."})},
	{taskType: "implementation-option-selection", sections: []section{endState, constraints, {"Options in mind", "Ways to do it that should be among those compared."}}},
	{taskType: "implementation-planning", about: "Name the direction to take with --direction.", sections: []section{endState, constraints}},
	{taskType: "final-verification", about: "Name the branch's base with --base.", sections: []section{
		endState, {"Expected values", "What config and deployment files must hold, as a list like: - `deploy/prod.yaml`: `replicas: 3`"},
	}},
	{taskType: "ship", sections: []section{focus}},
	{taskType: "review", sections: []section{focus}},
	{
		taskType: "improvement-discovery", keys: "scope: codebase\n" + scopeKeys + "priority-lenses:\ncandidate-cap:\n",
		about: scopeAbout + " priority-lenses takes 1 to 4 lenses, which `okstra run --help` lists, and candidate-cap a number up to 12.", sections: []section{constraints},
	},
	{taskType: "project-analysis", keys: scopeKeys, about: scopeAbout, sections: []section{{"Purpose", "What you will use the map for."}}},
	{taskType: "feature-analysis", keys: scopeKeys, about: scopeAbout, sections: []section{{"Feature", "The feature to trace, and where a user meets it."}}},
	{taskType: "change-impact-analysis", keys: scopeKeys, about: scopeAbout, sections: []section{{"Proposed change", "What would change."}, constraints}},
}

var (
	source  = section{sourceTitle, "The request, ticket or report, word for word. Add nothing here."}
	closing = []section{
		{"Additions", "What you add, as a list. Start each item with evidence-link: (a file or address), format-conversion: (a table or " +
			"picture as text), terminology-mapping: (their word → the glossary's) or intent-inference: (your guess at what they mean)."},
		{"Open questions", "A list. Start each item with intent-check: (one for each guess), conversion-block: (what you could not " +
			"read), terminology:, adr-candidate: or general:. End one that the reporter has settled with [CONFIRMED 2026-01-31 → RC-1]."},
		{"Reporter Confirmations", "The reporter's replies, word for word, as a list. Start each with its id, as in RC-1:"},
	}
)

// Types lists the task types that have a template. The first is the one for a request of no known kind.
func Types() []string {
	names := make([]string, len(templates))
	for i, t := range templates {
		names[i] = t.taskType
	}
	return names
}

// Template returns the brief to fill in for a task type, if that has one.
func Template(taskType string) (string, bool) {
	i := slices.Index(Types(), taskType)
	if i < 0 {
		return "", false
	}
	t := templates[i]
	front := fmt.Sprintf("---\n%s: %s\n%s: %s\n%s---\n", typeKey, taskType, confirmationsKey, Partial, t.keys)
	about := strings.TrimSpace("Write outside these hints. They are dropped, as are the sections that you leave empty. " + t.about)
	return front + hinted(about) + "\n# " + hinted("A title") + write(slices.Concat([]section{source}, t.sections, closing)), true
}

func write(sections []section) (written string) {
	for _, s := range sections {
		written += "\n## " + s.title + "\n\n" + hinted(s.hint)
	}
	return written
}

func hinted(words string) string { return "<!-- okstra: " + words + " -->\n" }

func isTemplateHeading(title string) bool {
	named := func(s section) bool { return strings.EqualFold(s.title, title) }
	return partOf(title) != otherPart || slices.ContainsFunc(templates, func(t template) bool { return slices.ContainsFunc(t.sections, named) })
}

const (
	hintStart = `<!--[\s\x{A0}]*okstra:`
	// A hint holds no angle bracket, so one that has lost its end cannot swallow the text up to the next.
	wholeHint = hintStart + `[^<>]*-->`
)

var (
	hint     = text.Pattern(wholeHint)
	hintLine = text.Pattern(`(?m)^[# \x{A0}]*` + wholeHint + `[ \t]*(?:\n+|\z)`)
	anyHint  = text.Pattern(hintStart + `([^<>]*>?)`)
)

// blankHints returns source without its hints, and with each line in its place.
func blankHints(source string) string {
	return hint().ReplaceAllStringFunc(source, lineEnds)
}

// filled returns source without its hints, and without the headings that had nothing else under them.
func filled(source string) string {
	if !hint().MatchString(source) {
		return source
	}
	source = hint().ReplaceAllString(hintLine().ReplaceAllString(source, ""), "")
	raw := strings.SplitAfter(source, "\n")
	for _, s := range outline(source) {
		if s.Level > 1 && !s.Continues && strings.TrimSpace(strings.Join(raw[s.Number:s.last], "")) == "" {
			clear(raw[s.Number-1 : s.last])
		}
	}
	return strings.TrimSpace(strings.Join(raw, "")) + "\n"
}

// A span is a heading, with the number of the last line under it.
type span struct {
	line
	last int
}

func outline(body string) (spans []span) {
	var open []int
	for l := range lines(body) {
		if l.Level > 0 {
			open = slices.DeleteFunc(open, func(i int) bool { return spans[i].Level >= l.Level })
			open, spans = append(open, len(spans)), append(spans, span{line: l})
		}
		for _, i := range open {
			spans[i].last = l.Number
		}
	}
	return spans
}

// changedHints warns of each hint that is not as it was written, since words typed into one would be lost.
func changedHints(source, written string) (remarks []Remark) {
	written = text.Line(written)
	number, counted := 1, 0
	for _, at := range anyHint().FindAllStringSubmatchIndex(source, maxQuestions) {
		number, counted = number+strings.Count(source[counted:at[0]], "\n"), at[0]
		switch words := text.Line(source[at[2]:at[3]]); {
		case !strings.HasSuffix(words, "-->"):
			remarks = append(remarks, remark(number, "this hint is broken, so it would be read as your words; delete it"))
		case !strings.Contains(written, "okstra: "+words):
			remarks = append(remarks, remark(number, "this hint was changed, and hints are dropped; move your words out of it"))
		}
	}
	return remarks
}
