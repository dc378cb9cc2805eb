// Package earlier reads what a task's earlier runs settled on the way to a plan.
package earlier

import (
	"slices"
	"strconv"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/code/cite"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/route"
	"okstra/prompts"
	"okstra/schemas"
)

// DirectionOption is the flag with which the operator names a direction.
const DirectionOption = "direction"

// What the task types before planning leave for later runs.
var (
	Discovery = run.Product[schemas.RequestAnalysis]{Name: "requirements", Type: route.Requirements}
	Selection = run.Product[schemas.Selection]{Name: "selection", Type: route.OptionSelection}
)

// Requirements returns those of the task's latest discovery that has any.
func Requirements(h run.History) []schemas.StatedRequirement {
	for _, s := range slices.Backward(h) {
		if discovery, ok := Discovery.Of(s); ok && len(discovery.Requirements) > 0 {
			return discovery.Requirements
		}
	}
	return nil
}

// Direction returns the last one picked or planned, or "". A selection that ended with no pick puts the earlier ones in doubt.
func Direction(h run.History) string {
	for _, s := range slices.Backward(h) {
		switch {
		case s.Type == route.Planning:
			return s.Request.Options[DirectionOption]
		case s.Type == route.OptionSelection && s.Outcome != nil:
			selection, _ := Selection.Of(s)
			picked, _ := list.Find(selection.Directions, func(d schemas.Direction) bool { return d.ID == selection.Picked })
			return strings.TrimSpace(picked.Title + "\n\n" + picked.Detail)
		}
	}
	return ""
}

// Cause returns the leading cause of the task's latest error analysis, if the vote upheld it.
func Cause(h run.History) string {
	s, _ := h.Latest(route.ErrorAnalysis)
	diagnosis, ok := Diagnoses.Of(s)
	if !ok || s.Outcome.Verdict != CauseFound {
		return ""
	}
	leading, _ := list.Find(diagnosis.Causes, func(c schemas.Cause) bool { return c.ID == diagnosis.LeadingCause })
	return leading.Statement
}

// Diagnoses is the product of error analysis.
var Diagnoses = run.Product[schemas.Diagnosis]{Name: "diagnosis", Type: route.ErrorAnalysis}

// CauseFound is the verdict of an error analysis whose leading cause holds.
const CauseFound = "cause-found"

var (
	sourceID  = text.Pattern(`\b(?:ES|C)-\d+\b`)
	place     = text.Pattern("([^\\s`'\"(),;]+):(\\d+)")
	quotation = text.Pattern("\"([^\"]+)\"|“([^”]+)”|`([^`]+)`|(?:^|\\s)'(.+)'")
	briefMark = text.Pattern(`(?i)^\W*(?:the )?brief\W+`)
)

// A quote of fewer bytes would be found in any brief.
const shortestQuote = 8

// Unsourced says of each requirement whose source does not check out why not. A source is an end state,
// a quote of the brief, an answered question or a line of the project. One with no source rests on its findings.
func Unsourced(s run.State, files *cite.Tree, requirements []schemas.StatedRequirement) (doubts []string) {
	b, _ := brief.Parse(s.Brief) // it was admitted
	for _, r := range requirements {
		if strings.TrimSpace(r.Source) != "" && !sourceHolds(s, b, files, r.Source) {
			doubts = append(doubts, say.F("%s may be invented: its source, %.120q, is no end state, quote of the brief, answered question or line of the project.", r.ID, r.Source))
		}
	}
	return doubts
}

func sourceHolds(s run.State, b brief.Brief, files *cite.Tree, given string) bool {
	for _, id := range sourceID().FindAllString(given, -1) {
		c, asked := s.Clarification(id)
		if (asked && c.Answer != "" && c.Status != schemas.Obsolete) || slices.ContainsFunc(b.EndStates(), func(e brief.EndState) bool { return e.ID == id }) {
			return true
		}
	}
	for _, at := range place().FindAllStringSubmatch(given, -1) {
		if line, err := strconv.Atoi(at[2]); err == nil && !files.Check(schemas.Citation{Path: at[1], Line: line}).Invented() {
			return true
		}
	}
	return slices.ContainsFunc(quotes(given), func(quote string) bool { return strings.Contains(brief.Plain(b.Trusted()), quote) })
}

// quotes returns the ways to read a source as words that were quoted.
func quotes(given string) []string {
	found := []string{brief.Plain(briefMark().ReplaceAllString(given, ""))}
	for _, match := range quotation().FindAllStringSubmatch(given, -1) {
		found = append(found, brief.Plain(strings.Join(match[1:], "")))
	}
	return slices.DeleteFunc(found, func(quote string) bool { return len(quote) < shortestQuote || quote == "the brief" })
}

// Carries reports whether a requirement's source is an end state, by its id or by its words.
func Carries(r schemas.StatedRequirement, state brief.EndState) bool {
	return slices.Contains(sourceID().FindAllString(r.Source, -1), state.ID) || slices.ContainsFunc(quotes(r.Source), func(quote string) bool {
		return strings.Contains(brief.Plain(state.Statement), quote) || strings.Contains(quote, brief.Plain(state.Statement))
	})
}

// EndStates lists the brief's end states with their ids, for the writer of requirements.
func EndStates(s run.State) []prompts.Attachment {
	b, _ := brief.Parse(s.Brief) // it was admitted
	rows := list.Map(b.EndStates(), func(state brief.EndState) string { return state.ID + ": " + state.Statement })
	if len(rows) == 0 {
		return nil
	}
	return []prompts.Attachment{{Title: "The brief's end states; each needs a requirement that has its id as the source", Text: strings.Join(rows, "\n")}}
}
