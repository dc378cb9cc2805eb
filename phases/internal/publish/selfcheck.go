package publish

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"okstra/internal/lang/say"
	"okstra/internal/text"
)

// A gapKind is a way in which a pull request's text looks unfinished.
type gapKind int

const (
	leftOver gapKind = iota + 1
	strayTODO
	untickedBox
	emptySection
	thinBody
)

// A gap is one such place. Lines count from the title, which is line 1.
type gap struct {
	kind     gapKind
	from, to int
	words    string
	// section is the title of the heading above it, if any.
	section string
}

// longestQuote is how much of its line a gap repeats.
const longestQuote = 48

func quote(words string, most int) string {
	if runes := []rune(text.Line(words)); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text.Line(words)
}

func (g gap) String() string {
	at, words := strconv.Itoa(g.from), quote(g.words, longestQuote)
	if g.to > g.from {
		at += "-" + strconv.Itoa(g.to)
	}
	if g.section != "" {
		at += " (" + quote(g.section, longestQuote/2) + ")"
	}
	switch g.kind {
	case leftOver:
		return say.F("Line %s is the template's own text: %s", at, words)
	case strayTODO:
		return say.F("Line %s has a TODO that is not the diff's: %s", at, words)
	case untickedBox:
		return say.F("Line %s is unticked, with no reason: %s", at, words)
	case emptySection:
		return say.F("Line %s starts an empty section: %s", at, words)
	default:
		return say.F("Line %s starts a body too thin to say what changed or why.", at)
	}
}

// A todo is one that the diff adds.
type todo struct {
	File string `json:"file"`
	// Words are the first few, from the marker on.
	Words string `json:"words"`
}

var (
	todoWords = text.Pattern(`\b(?:TODO|TBD|FIXME)\b(?:[^\pL\pN\n]+[\pL\pN]+){0,2}`)
	reason    = text.Pattern(`(?i)\s(—|–|--?)\s|:\s+\S|\(.+\)|\b(because|since|n/a|not applicable)\b`)
)

func todosOf(diff string) (todos []todo) {
	var file string
	for row := range strings.Lines(diff) {
		if name, starts := strings.CutPrefix(row, "+++ b/"); starts {
			file = strings.TrimSpace(name)
		} else if added := (todo{file, todoWords().FindString(row)}); row[0] == '+' && added.Words != "" && !slices.Contains(todos, added) {
			todos = append(todos, added)
		}
	}
	return todos
}

// fewestLetters is the least that a body needs in order to say anything, apart from its checks and links.
const fewestLetters = 20

// gaps returns where words, a pull request's title and body, look unfinished. It only points: nothing is filled in.
func (d draft) gaps(words string) []gap {
	lines, template := linesOf(text.Clean(words)), linesOf(d.Template)
	fromTemplate := func(l line) bool {
		return slices.ContainsFunc(template, func(t line) bool { return t.Text == l.Text })
	}
	var gaps []gap
	var section string
	letters, telling, last := 0, true, 0
	for i, l := range lines {
		if !l.hasWords() {
			continue
		}
		var kind gapKind
		switch box := checkbox().FindStringSubmatch(l.Text); {
		case i > 0 && l.Level > 0:
			section = ""
			telling = !aboutTests().MatchString(l.topic()) && !aboutIssue().MatchString(l.topic()) && l.Title != stackHeading && l.Title != checksHeading
			if isEmpty(l, lines[i+1:]) {
				kind = emptySection
			}
		case i > 0 && box != nil && !l.Code:
			explained := i+1 < len(lines) && explains(lines[i+1]) && !fromTemplate(lines[i+1])
			if strings.TrimSpace(box[1]) == "" && !explained && !givesReason(l, template) {
				kind = untickedBox
			}
		case fromTemplate(l):
			kind = leftOver
		case d.hasStrayTODO(l):
			kind = strayTODO
		case i > 0 && telling:
			letters += len(slices.DeleteFunc([]rune(l.Text), func(r rune) bool { return !unicode.IsLetter(r) }))
		}
		if n := len(gaps) - 1; n >= 0 && gaps[n].to == last && gaps[n].kind == kind && (kind == leftOver || kind == untickedBox) {
			gaps[n].to = i + 1
		} else if kind != 0 {
			gaps = append(gaps, gap{kind, i + 1, i + 1, cmp.Or(l.Title, l.Text), section})
		}
		last, section = i+1, cmp.Or(l.Title, section)
	}
	if letters < fewestLetters {
		start := slices.IndexFunc(lines[1:], line.hasWords) + 2
		gaps = slices.Insert(gaps, 0, gap{kind: thinBody, from: max(start, 2)})
	}
	return gaps
}

// isEmpty reports whether a heading has nothing beneath it, not even a lower heading.
func isEmpty(heading line, rest []line) bool {
	i := slices.IndexFunc(rest, line.hasWords)
	return i < 0 || (rest[i].Level > 0 && rest[i].Level <= heading.Level)
}

// explains reports whether l, which follows a box, is a note on it.
func explains(l line) bool {
	return l.hasWords() && strings.TrimLeft(l.Raw, " \t") != l.Raw && !checkbox().MatchString(l.Text)
}

// givesReason reports whether a box has words added to the template's or, if it is not the template's, a clause that reads as a reason.
func givesReason(box line, template []line) bool {
	added := false
	for _, t := range template {
		if t.Text == box.Text {
			return false
		}
		added = added || (checkbox().MatchString(t.Text) && strings.HasPrefix(box.Text, t.Text))
	}
	return added || reason().MatchString(box.Text)
}

// hasStrayTODO reports whether l has a TODO, and neither quotes one of the diff nor names a file that gets one.
func (d draft) hasStrayTODO(l line) bool {
	return todoWords().MatchString(l.Text) && !slices.ContainsFunc(d.TODOs, func(t todo) bool {
		quoted := strings.ContainsFunc(t.Words, unicode.IsSpace) && strings.Contains(l.Text, t.Words)
		return quoted || (t.File != "" && strings.Contains(l.Text, t.File))
	})
}

// SelfCheck says, a line each, where words look unfinished as the text of the pull request. One that is open keeps its own.
func (o Proposal) SelfCheck(words string) []string {
	if o.Open != nil || words == "" {
		return nil
	}
	var lines []string
	for _, g := range o.gaps(words) {
		lines = append(lines, g.String())
	}
	return lines
}
