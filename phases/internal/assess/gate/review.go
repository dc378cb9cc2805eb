package gate

import (
	"cmp"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/run/stance"
	"okstra/internal/text"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A Review is what the reviewers' findings have come to.
type Review struct {
	Holding   []Blocker         `json:"holding,omitempty"`
	Undecided []schemas.Finding `json:"undecided,omitempty"`
	// Waived are the findings that the operator waived. A judgement adds the hits.
	Waived []Waived `json:"waived,omitempty"`
	// SetAside are the findings that were raised as blocking and do not block, each with why not.
	SetAside []string `json:"setAside,omitempty"`
	// Advice are the minor findings that are upheld, or that no vote was held for.
	Advice     []string    `json:"advice,omitempty"`
	Objections []Objection `json:"objections,omitempty"`
	// Unseen are the files that have changed since the reviewers saw them.
	Unseen []string `json:"unseen,omitempty"`
}

// An Objection is a verifier's FAIL, with the reasons on record why it need not stand.
type Objection struct {
	Worker  string `json:"worker"`
	Answers string `json:"answers,omitempty"`
}

// ReviewOf returns what the findings of a run have come to. Failing are the workers whose verdict was FAIL.
func ReviewOf(s run.State, failing ...string) *Review {
	r := &Review{SetAside: setAside(s)}
	r.Holding, r.Undecided = weighFindings(s)
	for _, f := range s.Findings {
		switch what := say.F("%s %s", f.ID, text.Line(f.Title)); {
		case f.Waiver != nil:
			r.Waived = append(r.Waived, Waived{What: what, Waiver: Waiver{Hit: f.ID, Reason: f.Waiver.Reason, AcknowledgedBy: f.Waiver.By}})
		case f.Upheld() && cmp.Or(f.RaisedAs, f.Severity) == schemas.Minor && !f.MayBlock():
			r.Advice = append(r.Advice, say.F("%s (minor)", what))
		case f.Severity == schemas.Minor && s.Unvoted(f) && !s.Terms.BlockingOnly:
			r.Advice = append(r.Advice, say.F("%s %s (minor, not voted on)", f.ID, text.Line(f.Title)))
		}
	}
	for _, worker := range failing {
		r.Objections = append(r.Objections, Objection{Worker: worker, Answers: answersTo(s, worker)})
	}
	return r
}

// answersTo says what became of a worker's blocking findings, or returns "" if one of them has no answer on record.
func answersTo(s run.State, worker string) string {
	var answers []string
	for _, raised := range s.Raised {
		if raised.Severity == schemas.Minor || !slices.Contains(raised.Authors, worker) {
			continue
		}
		f, found := s.Finding(raised.ID)
		alone := s
		alone.Findings = []schemas.Finding{f}
		switch {
		case !found:
			return ""
		case f.Waiver != nil:
			answers = append(answers, say.F("%s is waived", f.ID))
		case len(setAside(alone)) > 0:
			answers = append(answers, say.F("%s is set aside", f.ID))
		default:
			return ""
		}
	}
	if answers == nil {
		return "it raised no blocking finding, and no failure of okstra's own checks stands"
	}
	return say.Join(answers, ", ")
}

// weighObjections lets no FAIL go without a reason. One that something else bears out needs none.
func (j *Judgement) weighObjections() {
	for _, finding := range j.SetAside {
		j.warn("set aside: %s", finding)
	}
	if len(j.Failures)+len(j.Holding)+len(j.Undecided) > 0 {
		return
	}
	for _, o := range j.Objections {
		if strings.TrimSpace(o.Answers) == "" {
			j.fail(NotShown, "the verifier %s answered FAIL, and no reason to set that aside is on record", o.Worker)
		} else {
			j.warn("the FAIL of the verifier %s does not stand: %s", o.Worker, o.Answers)
		}
	}
}

// A Blocker is a finding that holds against the code, without its authors, so that a later worker may read it.
type Blocker struct {
	ID       string             `json:"id"`
	Title    string             `json:"title"`
	Severity schemas.Severity   `json:"severity,omitempty"`
	Detail   string             `json:"detail,omitempty"`
	Evidence []schemas.Citation `json:"evidence,omitempty"`
	// Checks proved it, and must pass once it is mended.
	Checks []schemas.ClaimCheck `json:"checks,omitempty"`
	// Unvoted marks one that is only a reviewer's word, since the change had failed without it.
	Unvoted bool `json:"unvoted,omitempty"`
}

// BlockerOf returns f as a later worker reads it.
func BlockerOf(f schemas.Finding) Blocker {
	return Blocker{ID: f.ID, Title: f.Title, Severity: f.Severity, Detail: f.Detail, Evidence: f.Citations(), Checks: f.Proofs()}
}

// Unvoted returns those of findings that would block, and that nobody was asked about. Whoever mends the change is told of them too.
func Unvoted(s run.State, findings []schemas.Finding) (blockers []Blocker) {
	for _, f := range findings {
		if b := BlockerOf(f); f.MayBlock() && f.Waiver == nil && s.Unvoted(f) {
			b.Unvoted = true
			blockers = append(blockers, b)
		}
	}
	return blockers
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
			holding = append(holding, BlockerOf(f))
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
