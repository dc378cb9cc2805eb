package lead

import (
	"slices"

	"okstra/internal/list"
	"okstra/internal/report"
	"okstra/internal/run/stance"
	"okstra/schemas"
)

// An item is a finding with nothing that tells who wrote it or how the count stands.
type item struct {
	ID        string             `json:"id"`
	Title     string             `json:"title"`
	Detail    string             `json:"detail"`
	Severity  schemas.Severity   `json:"severity"`
	Candidate string             `json:"candidate,omitempty"`
	Evidence  []schemas.Evidence `json:"evidence"`
	// Reasons are those of earlier rounds, in alphabetical order, which gives no voter away.
	Reasons []string `json:"reasons,omitempty"`
	// Objections stand in for Reasons when the item goes back to its author.
	Objections []objection `json:"objections,omitempty"`
	Checks     []ranCheck  `json:"checks,omitempty"`
}

type objection struct {
	Verdict         schemas.Verdict    `json:"verdict"`
	Severity        schemas.Severity   `json:"severity,omitempty"`
	Relevance       schemas.Relevance  `json:"relevance,omitempty"`
	Reason          string             `json:"reason"`
	CounterEvidence []schemas.Evidence `json:"counterEvidence,omitempty"`
}

// A ranCheck is a check as okstra ran it, or tried to.
type ranCheck struct {
	Outcome    string `json:"outcome"`
	Transcript string `json:"transcript"`
}

func itemOf(f schemas.Finding) item {
	blind := item{ID: f.ID, Title: f.Title, Detail: f.Detail, Severity: f.Severity, Candidate: f.Candidate, Evidence: withoutExcerpts(f.Evidence)}
	for _, c := range f.Checks {
		if c.Result.Passed() || c.Result.Failed() || (c.Result != nil && c.Result.Output != "") {
			blind.Checks = append(blind.Checks, ranCheck{report.CheckOutcome(c), report.CheckText(c)})
		}
	}
	return blind
}

func withoutExcerpts(evidence []schemas.Evidence) []schemas.Evidence {
	return list.Map(evidence, func(e schemas.Evidence) schemas.Evidence {
		return schemas.Evidence{Citation: e.Citation, Check: e.Check}
	})
}

// reasons returns what has been said of f.
func reasons(f schemas.Finding) []string {
	var said []string
	for _, v := range f.Votes {
		if v.Verdict != schemas.VerificationError && v.Reason != "" {
			said = append(said, v.Reason)
		}
	}
	slices.Sort(said)
	return slices.Compact(said)
}

// objections returns the standing votes that call f false or, where it would block a change, harmless.
func objections(f schemas.Finding, terms schemas.VoteTerms) []schemas.Vote {
	var against []schemas.Vote
	for _, stand := range stance.On(f) {
		for _, v := range stand.Votes {
			harmless := (v.Severity == schemas.Minor && (f.Severity != schemas.Minor || f.RaisedAs != "")) || v.Relevance == schemas.NotFromThisChange
			if v.Verdict == schemas.Disagree || (harmless && terms.Subject == schemas.SubjectChange) {
				against = append(against, v)
			}
		}
	}
	return against
}
