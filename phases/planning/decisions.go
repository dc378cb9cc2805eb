package planning

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/prompts"
	"okstra/schemas"
)

var (
	// candidateMark gives the number, if any, of the candidate that a draft record or a line of risks is about.
	candidateMark = text.Pattern(`(?i)\badr[-_ ]candidate\W{0,2}(\d*)`)
	failedTest    = text.Pattern(`(?i)costly|puzzling|alternative`)
)

func (in inputs) candidates() []prompts.Attachment {
	if len(in.ADRCandidates) == 0 {
		return nil
	}
	var lines []string
	for i, candidate := range in.ADRCandidates {
		lines = append(lines, fmt.Sprintf("%s (adr-candidate %d)", candidate, i+1))
	}
	return attach("Choices that the brief puts up for a decision record", append(lines, "",
		"A choice gets a record if it passes three tests: costly-to-undo, puzzling, real-alternative. For each, give a decision whose context "+
			"starts `adr-candidate N:`, or else a line in risks that starts so and names the test that it fails.")...)
}

// mentions reports whether text has the words of phrase, whatever their case and marks.
func mentions(text, phrase string) bool {
	phrase = brief.Plain(phrase)
	return phrase != "" && strings.Contains(" "+brief.Plain(text)+" ", " "+phrase+" ")
}

// isAbout reports whether words are about the brief's candidate at index: by its number or its own words, or as the only one.
func (in inputs) isAbout(index int, words string) bool {
	return mentions(words, in.ADRCandidates[index]) || slices.ContainsFunc(candidateMark().FindAllStringSubmatch(words, -1), func(mark []string) bool {
		return mark[1] == strconv.Itoa(index+1) || (mark[1] == "" && len(in.ADRCandidates) == 1)
	})
}

// decisions notes each candidate that has neither a draft record nor a line naming the test that it failed.
func (c *checker) decisions() {
	for i, candidate := range c.ADRCandidates {
		if slices.ContainsFunc(c.plan.Decisions, func(d schemas.Decision) bool { return c.isAbout(i, say.F("%s\n%s", d.Title, d.Context)) }) {
			continue
		}
		declined := list.Where(c.plan.Risks, func(risk string) bool { return candidateMark().MatchString(risk) && c.isAbout(i, risk) })
		c.need(len(declined) > 0, "The brief's adr-candidate %.120q has neither a draft record nor a reason for none.", candidate)
		c.need(len(declined) == 0 || slices.ContainsFunc(declined, failedTest().MatchString), "The brief's adr-candidate %.120q gets no record, and the plan names no test that it failed.", candidate)
	}
}

// termRows returns the words of the brief's rows about terms.
func termRows(b brief.Brief) (rows []string) {
	for _, row := range b.Rows {
		if row.Prefix == brief.Terminology || row.Prefix == brief.TerminologyMapping {
			rows = append(rows, row.Words)
		}
	}
	return rows
}

// unclearTerms returns the ids of the open questions about a term that the plan's glossary does not settle either.
func (in inputs) unclearTerms(s run.State, plan schemas.Plan) (ids []string) {
	for _, c := range s.Clarifications {
		asks := func(row string) bool {
			defines := func(term schemas.Term) bool { return mentions(row, term.Term) }
			return c.Statement == row && !slices.ContainsFunc(plan.Glossary, defines)
		}
		if c.Status == schemas.Open && slices.ContainsFunc(in.Terms, asks) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}

func (in inputs) termWarnings(s run.State, plan schemas.Plan) (warnings []string) {
	for _, id := range in.unclearTerms(s, plan) {
		c, _ := s.Clarification(id)
		warnings = append(warnings, say.F("A term is still unclear (%s): %s", id, c.Prefixed()))
	}
	return warnings
}
