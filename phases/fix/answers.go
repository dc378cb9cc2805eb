package fix

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// A solution answers the execute step.
type solution struct {
	Summary       string             `json:"summary" main:"true" doc:"what you changed and why that way, for the pull request"`
	Cause         string             `json:"cause" doc:"why it went wrong, for the pull request; empty for a new feature"`
	CommitMessage string             `json:"commitMessage" doc:"in the style of the project's log"`
	Kind          schemas.ChangeKind `json:"kind,omitempty" lenient:"true"`
	Test          test               `json:"test"`
	Questions     []schemas.Question `json:"questions"`
	TooLarge      string             `json:"tooLarge" doc:"empty, or why this needs a plan first"`
	Disputes      []schemas.Dispute  `json:"disputes,omitempty" lenient:"true"`
	Trouble       string             `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

// A test is a command that fails without a change, and the files that hold what it runs.
type test = ledger.Test

// tooLarge reports whether the worker declined. One that also names a test did the job.
func (s solution) tooLarge() bool {
	said := strings.ToLower(strings.TrimSpace(s.TooLarge))
	return strings.TrimSpace(s.Test.Command) == "" && !slices.Contains([]string{"", "false", "no"}, said)
}

// done reports whether the worker says that it did the job: it names a test, or a kind of change that needs none.
func (s solution) done() bool {
	return strings.TrimSpace(s.Test.Command) != "" || !s.Kind.IsBehaviour()
}

// A review answers the verify step.
type review struct {
	Findings []claim `json:"findings" main:"true"`
	Prefer   string  `json:"prefer" doc:"the id of the candidate that you would merge, or tie"`
	Why      string  `json:"why,omitempty" lenient:"true" doc:"in a line"`
	Checked  string  `json:"checked,omitempty" lenient:"true" doc:"the cases that you tried or traced, in a line"`
	Trouble  string  `json:"trouble,omitempty" lenient:"true" doc:"a tool or file that failed you, if any"`
}

// A claim is a finding on one candidate.
type claim struct {
	Candidate string `json:"candidate" doc:"its id"`
	schemas.Claim
}

func (r review) Common() schemas.Analysis {
	var a schemas.Analysis
	for _, c := range r.Findings {
		a.Findings = append(a.Findings, c.Claim)
	}
	return a
}

func (r review) CandidateOf(finding int) string { return r.Findings[finding].Candidate }

var beforeReason = text.Pattern(`(?is)^(.*?)(?:,?\s+(?:because|since)\s|\s*:\s|\s+[-–—]\s)(.*)$`)

// preference returns the one of ids that r prefers, or "" for a tie, and why. The reason may follow the id.
func (r review) preference(ids []string) (id, why string) {
	if parts := beforeReason().FindStringSubmatch(r.Prefer); parts != nil && named(r.Prefer, ids) == "" {
		return named(parts[1], ids), text.Line(cmp.Or(r.Why, parts[2]))
	}
	return named(r.Prefer, ids), text.Line(r.Why)
}

// named returns the one of ids that a worker's words name, as "b" and "Candidate B" do, or "".
func named(words string, ids []string) string {
	name := strings.Trim(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(words)), "candidate"), " -_:.`'\"")
	if i := slices.IndexFunc(ids, func(id string) bool { return strings.EqualFold(id, name) }); i >= 0 {
		return ids[i]
	}
	return ""
}
