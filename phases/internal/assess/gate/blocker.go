package gate

import (
	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/stance"
	"okstra/internal/text"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A Blocker is a finding that holds against the code, without its authors, so that a later worker may read it.
type Blocker struct {
	ID       string             `json:"id"`
	Title    string             `json:"title"`
	Severity schemas.Severity   `json:"severity,omitempty"`
	Detail   string             `json:"detail,omitempty"`
	Evidence []schemas.Citation `json:"evidence,omitempty"`
}

func (b Blocker) String() string { return say.F("%s %s", b.ID, b.Title) }

// weighFindings sorts the findings that would block into those that hold, and those that nobody has decided.
// A finding that is minor, not from this change or waived blocks nothing.
func weighFindings(s run.State) (holding []Blocker, undecided []schemas.Finding) {
	for _, f := range s.Findings {
		switch holds, settled := lead.Holds(s, f); {
		case !f.MayBlock(), f.Waiver != nil:
		case !settled:
			undecided = append(undecided, f)
		case holds:
			holding = append(holding, Blocker{ID: f.ID, Title: f.Title, Severity: f.Severity, Detail: f.Detail, Evidence: f.Citations()})
		}
	}
	return holding, undecided
}

// setAside returns a line for each finding that was raised as critical or major, is not waived and does not block, with why not.
func setAside(s run.State) []string {
	var lines []string
	for _, f := range s.Findings {
		raisedMinor := f.RaisedAs == schemas.Minor || (f.RaisedAs == "" && f.Severity == schemas.Minor)
		holds, settled := lead.Holds(s, f)
		if !raisedMinor && f.Waiver == nil && (!f.MayBlock() || (settled && !holds)) {
			lines = append(lines, say.F("%s %s (%s)", f.ID, text.Line(f.Title), whySetAside(f)))
		}
	}
	return lines
}

func whySetAside(f schemas.Finding) string {
	var why string
	switch {
	case f.MayBlock():
		return "the operator decided that it does not hold"
	case f.Ruling == schemas.RulingWithdrawn:
		why = "withdrawn"
	case f.Class == schemas.WorkerUnique:
		why = "voted down"
	case f.Rejected():
		why = "nothing that it cites was found"
	case f.Relevance != "":
		why = "not from this change"
	default:
		why = "voted minor"
	}
	said := []string{why}
	for _, stand := range stance.On(f) {
		if n := len(stand.Votes); n > 0 {
			if v := stand.Votes[n-1]; stand.Against() || v.Severity == schemas.Minor || v.Relevance == schemas.NotFromThisChange {
				said = append(said, text.Head(report.Said(v), longestReason))
			}
		}
	}
	return say.Join(said, "; ")
}

// longestReason is how much of a voter's reason stands beside a verdict, in bytes. The finding has the rest.
const longestReason = 240
