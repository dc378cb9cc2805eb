package gate

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/blockers"
	"okstra/schemas"
)

// A Review is what the reviewers' findings have come to.
type Review struct {
	Holding   []blockers.Blocker `json:"holding,omitempty"`
	Undecided []schemas.Finding  `json:"undecided,omitempty"`
	// Waived are the findings that the operator waived. A judgement adds the hits.
	Waived []Waived `json:"waived,omitempty"`
	// Advice are the findings that are upheld, and do not block.
	Advice     []string    `json:"advice,omitempty"`
	Objections []Objection `json:"objections,omitempty"`
	// SetAside are the findings that workflow 1 took for mere risks.
	SetAside []string `json:"setAside,omitempty"`
}

// An Objection is a verifier's FAIL, with the reasons on record why it need not stand.
type Objection struct {
	Worker  string `json:"worker"`
	Answers string `json:"answers,omitempty"`
}

// ReviewOf returns what the findings of a run have come to. Failing are the workers whose verdict was FAIL.
func ReviewOf(s run.State, failing ...string) *Review {
	r := &Review{}
	r.Holding, r.Undecided = blockers.Weigh(s)
	for _, f := range s.Findings {
		if f.Upheld() && !r.stands(f) {
			r.Advice = append(r.Advice, fmt.Sprintf("%s %s (%s)", f.ID, f.Title, f.Severity))
		}
	}
	for _, worker := range failing {
		r.Objections = append(r.Objections, Objection{Worker: worker, Answers: r.answersTo(s, worker)})
	}
	return r
}

func (r *Review) stands(f schemas.Finding) bool {
	return slices.ContainsFunc(r.Holding, func(b blockers.Blocker) bool { return b.ID == f.ID }) ||
		slices.ContainsFunc(r.Undecided, func(other schemas.Finding) bool { return other.ID == f.ID })
}

// answersTo says why none of a worker's blocking findings stands, or returns "" if one lacks a reason.
func (r *Review) answersTo(s run.State, worker string) string {
	var reasons []string
	for _, raised := range s.Raised {
		if raised.Severity == schemas.Minor || !slices.Contains(raised.Authors, worker) {
			continue
		}
		f, found := s.Finding(raised.ID)
		reason := whySetAside(f)
		if !found || r.stands(f) || reason == "" {
			return ""
		}
		reasons = append(reasons, f.ID+" "+reason)
	}
	if reasons == nil {
		return "it raised no blocking finding, and no failure of okstra's own checks stands"
	}
	return strings.Join(reasons, "; ")
}

// whySetAside gives the reason on record why f does not block.
func whySetAside(f schemas.Finding) string {
	if f.Undecided() {
		return "does not hold, by the operator's word"
	}
	for _, vote := range slices.Backward(f.Votes) {
		if vote.Verdict == schemas.Disagree && f.Class == schemas.WorkerUnique {
			return "was voted down: " + text.Head(text.Line(vote.Reason), 200)
		}
	}
	return ""
}

// weighObjections lets no FAIL go without a reason. One that something else bears out needs none.
func (j *Judgement) weighObjections() {
	j.Risks = append(j.Risks, j.SetAside...)
	if len(j.Failures)+len(j.Holding)+len(j.Undecided) > 0 {
		return
	}
	for _, o := range j.Objections {
		if strings.TrimSpace(o.Answers) == "" {
			j.fail(NotShown, "the verifier %s answered FAIL, and no reason to set that aside is on record", o.Worker)
		} else {
			j.warn("the FAIL of the verifier %s was set aside: %s", o.Worker, o.Answers)
		}
	}
}
