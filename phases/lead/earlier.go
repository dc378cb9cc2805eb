package lead

import (
	"encoding/json"
	"fmt"
	"slices"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/route"
	"okstra/prompts"
	"okstra/schemas"
)

// FindingOf names a finding outside its own run, as in "review#2/F-001". Each run counts from F-001.
func FindingOf(ref run.Ref, id string) string { return fmt.Sprintf("%s#%d/%s", ref.Type, ref.Seq, id) }

// bareID matches the id of a finding that names no run, in prose or in JSON.
var bareID = text.Pattern(`(^|\\n|[^\w/-])(F-\d{3,})\b`)

func withRun(ref run.Ref, words string) string {
	return bareID().ReplaceAllString(words, "${1}"+FindingOf(ref, "${2}"))
}

// earlierReport is what a step of a later run, of the type reader, is told of a concluded one.
func earlierReport(of run.State, reader string, step schemas.Step) prompts.Earlier {
	o := of.Outcome
	report := prompts.Earlier{TaskType: of.Type, Verdict: o.Verdict}
	if o.HandsOn != nil && of.Type != reader {
		report.Body = json.RawMessage(withRun(of.Ref, string(o.HandsOn)))
		return report
	}
	report.Summary, report.Upheld = withRun(of.Ref, o.Summary), upheldWithPlaces(of)
	body := o.Body
	switch {
	case of.Type == route.Fix, of.Type == route.Ship: // the one's body says who wrote which candidate, and the other's repeats the commits
		return report
	case step == schemas.StepVote, step == schemas.StepPlanVote: // a voter has its items
		return report
	// The plan has the requirements and the direction.
	case (of.Type == route.Requirements || of.Type == route.OptionSelection) && (reader == route.Implementation || reader == route.FinalVerification):
		return report
	case of.Type == route.Requirements && reader == route.Planning:
		body = without(body, "requirements", "direction") // which are attached
	case of.Type == route.Planning && reader == route.Implementation:
		body = without(body, "direction") // which is in the input
	case of.Type == route.Implementation, of.Type == route.FinalVerification, of.Type == route.Review:
		body = without(body, "trail", "ran") // which repeat the plan and the summary
	}
	if body != nil {
		report.Body = json.RawMessage(withRun(of.Ref, string(body)))
	}
	return report
}

// without returns an object less some keys, and anything else as it is.
func without(object json.RawMessage, keys ...string) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(object, &fields) != nil {
		return object
	}
	for _, key := range keys {
		delete(fields, key)
	}
	return JSON(fields)
}

// upheldWithPlaces lists a run's upheld findings with what they cite, so that a later worker need not search for it again.
func upheldWithPlaces(s run.State) []string {
	const mostPlaces, longestQuote = 3, 120
	var lines []string
	for _, f := range s.Findings {
		if !f.Upheld() {
			continue
		}
		line, places := FindingOf(s.Ref, f.ID)+" "+f.Title, slices.DeleteFunc(slices.Clone(f.Evidence), schemas.Evidence.Invented)
		for _, e := range places[:min(len(places), mostPlaces)] {
			line += fmt.Sprintf(" [%s %s]", cite.Place(e.Citation), text.Head(text.Line(e.Quote), longestQuote))
		}
		lines = append(lines, line)
	}
	return lines
}

// asPut is a question as workers see it. While it is open, they need to know what it may come to.
func asPut(c schemas.Clarification) prompts.Clarification {
	put := prompts.Clarification{ID: c.ID, Statement: c.Prefixed(), Answer: c.Answer, Picked: c.Picked, Disposition: c.Disposition}
	if c.Status == schemas.Open {
		put.Options, put.Default = c.Options, c.Recommended
	}
	return put
}
