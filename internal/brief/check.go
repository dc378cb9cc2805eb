package brief

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/internal/text/textfile"
)

// A Remark is a rule that a file misses. It never stops a run.
type Remark struct {
	// Line is 0 for one about the whole file.
	Line int
	Text string
}

func remark(line int, format string, args ...any) Remark {
	return Remark{line, say.F(format, args...)}
}

// In words r for the file called name.
func (r Remark) In(name string) string { return textfile.Errorf(name, r.Line, "%s", r.Text).Error() }

func byLine(remarks []Remark) []Remark {
	slices.SortStableFunc(remarks, func(a, b Remark) int { return cmp.Compare(a.Line, b.Line) })
	return remarks
}

// Check lists the rules that the brief misses.
func (b Brief) Check() []Remark {
	return byLine(slices.Concat(b.checkFrontMatter(), b.checkParts(), b.checkConfirmations()))
}

var ownKeyLine = text.Pattern(`(?m)\A\s*-{3,}[ \t]*\n(?:.*\n){0,40}?(?:brief-for|scan-scope|out-of-scope|priority-lenses|candidate-cap|mcp-servers):`)

func (b Brief) checkFrontMatter() (remarks []Remark) {
	if b.Fields == nil && ownKeyLine().MatchString(b.Text) {
		remarks = append(remarks, remark(1, "the front matter is not valid YAML or not closed, so its keys are not read; write each as `key: value`, with quotes around a value that starts with *"))
	}
	field, fromTemplate := b.Field(typeKey)
	if !fromTemplate {
		return remarks
	}
	written, known := Template(field.Values[0])
	if !known {
		return append(remarks, remark(field.Line, "%s is %.40q; use one of: %s", typeKey, field.Values[0], strings.Join(Types(), ", ")))
	}
	return append(remarks, changedHints(b.Text, written)...)
}

// A placeholder is a line that stands for words still to come.
var placeholder = text.Pattern(`(?i)^\W*(?:todo|tbd|tbc|fixme|xxx|fill (?:this |me )?in)\W*$|^(?:<[^<>/:=!]* [^<>/:=]*>|\.{3}|…)$`)

// checkParts holds the reporter's words and the additions apart. It asks nothing of a brief that has neither part.
func (b Brief) checkParts() (remarks []Remark) {
	starts := map[int]Row{}
	for _, row := range b.Rows {
		starts[row.Line] = row
	}
	inRow := linesOf(b.Rows)
	_, fromTemplate := b.Field(typeKey)
	var hasSource, hasAdditions, inPassage bool
	for l := range lines(b.numbered()) {
		row := starts[l.Number]
		continues := inPassage && (!l.listed || l.indent > 0)
		inPassage = l.says()
		hasAdditions = hasAdditions || row.Prefix.labelsAddition()
		hasSource = hasSource || (l.part == sourcePart && l.Level == 0 && strings.Trim(l.Text, "#-=*> \t") != "")
		switch {
		case l.part == sourcePart && row.Prefix.labelsAddition():
			remarks = append(remarks, remark(l.Number, "this %s: row is among the reporter's words; move it under Additions", row.Prefix))
		case !l.says() || inRow[l.Number] || l.part == sourcePart:
		case fromTemplate && placeholder().MatchString(l.words):
			remarks = append(remarks, remark(l.Number, "%.40q is a placeholder; fill it in or delete it", l.words))
		case continues || !fromTemplate && !hasSource:
		case l.part == additionsPart:
			remarks = append(remarks, remark(l.Number, "this addition has no label; start it with `%s:`, `%s:`, `%s:` or `%s:`", EvidenceLink, FormatConversion, TerminologyMapping, IntentInference))
		case l.part == questionsPart && !strings.HasPrefix(Plain(l.words)+" ", "none "):
			remarks = append(remarks, remark(l.Number, "this question has no prefix, so it is not asked; start it with `%s:` or `%s:`", IntentCheck, General))
		}
	}
	if hasAdditions && !hasSource {
		remarks = append(remarks, remark(0, "there are additions, but no words of the reporter under a heading %q", sourceTitle))
	}
	return remarks
}

func (b Brief) checkConfirmations() (remarks []Remark) {
	if i := slices.IndexFunc(b.Rows, Row.unconfirmed); i >= 0 && b.Confirmations == "" {
		remarks = append(remarks, remark(b.Rows[i].Line, "rows like this await the reporter, and are not asked unless the front matter has `%s: %s` (or %s, to hold the workers back)",
			confirmationsKey, Partial, Pending))
	} else if i >= 0 && b.Confirmations == Complete {
		remarks = append(remarks, remark(b.Rows[i].Line, "this row has no [CONFIRMED …] mark, and is not asked since %s is %s", confirmationsKey, Complete))
	}
	replies := b.replies()
	for _, row := range b.Rows {
		switch mark := wholeMark().FindStringSubmatch(row.Words); {
		case !row.forReporter() || row.unconfirmed() || row.backed(replies):
		case mark == nil:
			remarks = append(remarks, remark(row.Line, "the mark lacks its date or its reply; write [CONFIRMED 2026-01-31 → RC-1]"))
		default:
			remarks = append(remarks, remark(row.Line, "RC-%s is not under a heading \"Reporter Confirmations\"; add the reporter's reply there", mark[1]))
		}
	}
	if guesses := b.Guesses(); len(guesses) > 0 && len(b.rowsWith(IntentCheck)) < len(b.rowsWith(IntentInference)) {
		remarks = append(remarks, remark(guesses[0].Line, "each %s: needs an %s: row, and there are %s for %d",
			IntentInference, IntentCheck, text.Count(len(b.rowsWith(IntentCheck)), "row"), len(b.rowsWith(IntentInference))))
	}
	return remarks
}

// A Question is a row that is put to the operator.
type Question struct {
	Row
	// Blocks marks one that only the reporter can settle.
	Blocks bool
	// Term is the glossary's word for what the row is about, if it has one.
	Term string
}

// Questions returns what the brief leaves open, with its terms held against the project's glossary.
func (b Brief) Questions(glossary string) (questions []Question) {
	terms := termsOf(glossary)
	optional := 0
	for _, row := range b.Rows {
		switch {
		case row.unconfirmed() && b.Confirmations != "" && b.Confirmations != Complete:
			questions = append(questions, Question{Row: row, Blocks: true})
		case row.Prefix == Terminology:
			questions = append(questions, Question{Row: row, Term: terms.nearest(row.Words)})
		case optional == maxQuestions || confirmed().MatchString(row.Words):
		case row.Prefix == General:
			questions, optional = append(questions, Question{Row: row}), optional+1
		case row.Prefix == TerminologyMapping && !terms.has(mappedTo(row.Words)):
			questions, optional = append(questions, Question{Row: row, Term: terms.nearest(row.Words)}), optional+1
		}
	}
	return questions
}

var (
	arrow = text.Pattern(`→|⇒|➔|-+>|=>|=|\bmeans\b`)
	// aside starts what is said about a term.
	aside = text.Pattern(`[:：(（|,;]|\s[-–—=]+\s`)
)

// mappedTo returns the term at the end of "their word → our term".
func mappedTo(mapping string) string {
	sides := arrow().Split(mapping, -1)
	return aside().Split(sides[len(sides)-1], 2)[0]
}

// A glossary holds the words with which each line of the project's glossary starts.
type glossary []string

func termsOf(file string) (terms glossary) {
	for l := range lines(text.Clean(file)) {
		term := strings.Trim(aside().Split(strings.TrimLeft(l.words, "#| "), 2)[0], "*_` ")
		if bold := strings.Split(l.words, "**"); len(bold) > 2 && bold[0] == "" {
			term = strings.TrimRight(bold[1], ": ")
		}
		if l.Level != 1 && Plain(term) != "" {
			terms = append(terms, term)
		}
	}
	return terms
}

func (g glossary) has(term string) bool {
	term = Plain(term)
	return slices.ContainsFunc(g, func(known string) bool { return Plain(known) == term })
}

// nearest returns the longest term that a row names, or else the one that its last words mistype.
func (g glossary) nearest(words string) (term string) {
	said := " " + Plain(words) + " "
	for _, known := range g {
		if len(known) > len(term) && strings.Contains(said, " "+Plain(known)+" ") {
			term = known
		}
	}
	if term == "" {
		return text.Closest(Plain(mappedTo(words)), g)
	}
	return term
}
