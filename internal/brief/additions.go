package brief

import (
	"slices"
	"strings"

	"okstra/internal/text"
)

var (
	// A mark is whole when it has a date and names the reply.
	wholeMark = text.Pattern(`(?i)\[CONFIRMED\W+[^\]]*\d[^\]]*?\bRC[-‑–_ ]?0*(\d+)[^\]]*\]`)
	replyID   = text.Pattern("(?i)^[#*_`[| ]*RC[-‑–_ ]?0*(\\d+)\\b[]*_`:.)| –—-]*")
	wordOnly  = text.Pattern(`[\pL\pN]+`)
)

// Plain leaves out what retyping tends to change: case, marks and spacing.
func Plain(words string) string {
	return strings.Join(wordOnly().FindAllString(strings.ToLower(words), -1), " ")
}

// replies returns the numbers of the RC-N under Reporter Confirmations that have words.
func (b Brief) replies() map[string]bool {
	given := map[string]bool{}
	var open string
	for l := range lines(b.numbered()) {
		if l.part != repliesPart {
			continue
		}
		if match := replyID().FindStringSubmatch(l.words); match != nil {
			open, l.words, l.Level = match[1], l.words[len(match[0]):], 0
		}
		given[open] = given[open] || l.says()
	}
	return given
}

// backed reports whether a row's mark names a reply that is there.
func (r Row) backed(replies map[string]bool) bool {
	mark := wholeMark().FindStringSubmatch(r.Words)
	return mark != nil && replies[mark[1]]
}

func (b Brief) rowsWith(prefix Prefix) []Row {
	return slices.DeleteFunc(slices.Clone(b.Rows), func(r Row) bool { return r.Prefix != prefix })
}

// Guesses returns the intent-inference: rows that the reporter has not confirmed.
// A row's intent-check: is the one that has its words, or else the next row. Where neither fits, all of them have to be confirmed.
func (b Brief) Guesses() (guesses []Row) {
	inferences, checks := b.rowsWith(IntentInference), b.rowsWith(IntentCheck)
	if len(inferences) == 0 || len(inferences) > maxQuestions { // too many to pair quickly
		return inferences
	}
	replies := b.replies()
	allBacked := len(checks) >= len(inferences) && !slices.ContainsFunc(checks, func(r Row) bool { return !r.backed(replies) })
	said := make([]string, len(checks))
	for i, check := range checks {
		said[i] = Plain(check.Words)
	}
	for _, inference := range inferences {
		words := Plain(inference.Words)
		i := slices.IndexFunc(said, func(check string) bool { return words != "" && strings.Contains(check, words) })
		if i < 0 {
			i = slices.IndexFunc(checks, func(r Row) bool { return r.Line == inference.Last+1 })
		}
		if !allBacked && (i < 0 || !checks[i].backed(replies)) {
			guesses = append(guesses, inference)
		}
	}
	return guesses
}

// Trusted returns what a requirement may quote: the brief without hints, guesses and the questions that are still open.
func (b Brief) Trusted() string {
	raw := strings.SplitAfter(askedFor(blankHints(b.Text)), "\n")
	for _, row := range append(b.Guesses(), slices.DeleteFunc(slices.Clone(b.Rows), func(r Row) bool { return !r.unconfirmed() })...) {
		clear(raw[row.Line-1 : row.Last])
	}
	return strings.Join(raw, "")
}

// Reading tells a worker how far to trust the brief's additions. It is empty for a brief that has none.
func (b Brief) Reading() string {
	if !slices.ContainsFunc(b.Rows, func(r Row) bool { return r.Prefix.labelsAddition() }) {
		return ""
	}
	reading := []string{"Labelled rows are not the reporter's words, which win over them. Trust evidence-link and format-conversion."}
	if guesses := b.Guesses(); len(guesses) > 0 {
		reading = append(reading, "Unless an answer of the operator settles them, these are guesses. Rest no requirement or conclusion on one:")
		for _, guess := range guesses[:min(len(guesses), maxQuestions)] {
			reading = append(reading, "- "+guess.Words)
		}
	}
	return strings.Join(reading, "\n")
}
