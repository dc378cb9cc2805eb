package brief

import (
	"slices"
	"strings"

	"okstra/internal/text"
)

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
