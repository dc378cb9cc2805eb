package ledger

import (
	"cmp"
	"fmt"
	"slices"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

// RecheckOption is the switch with which a run checks an earlier run's commit again, and starts no worker.
const RecheckOption = "recheck"

// RecheckStep holds what such a run takes over from the earlier one.
var RecheckStep = run.Step[Recheck]{Key: "recheck", Since: 2}

// A Recheck is what the workers of an earlier run said of the same commit.
type Recheck struct {
	Of       run.Ref                 `json:"of"`
	Review   gate.Review             `json:"review"`
	Summary  string                  `json:"summary,omitempty"`
	NewNames []string                `json:"newNames,omitempty"`
	Flag     string                  `json:"flag,omitempty"`
	Notes    schemas.AcceptanceNotes `json:"notes,omitzero"`
}

// CanRecheck refuses a run whose review cannot be taken over.
func CanRecheck(s run.State, review *gate.Review) error {
	switch {
	case review == nil, len(review.Uncited) > 0:
		return run.Refuse(schemas.Blocked, "run %s has no review to keep, so checks alone cannot settle it: okstra run %s --task %s", s.Ref, s.Type, s.Task)
	case sentBack(s):
		return run.Refuse(schemas.Blocked, "you sent run %s back, which checks cannot mend: okstra run %s --task %s", s.Ref, s.Type, s.Task)
	default:
		return nil
	}
}

// KeepOpen puts the findings of the earlier run that block, or may, before the operator again.
func (r Recheck) KeepOpen(l *lead.Lead, earlier run.State) error {
	var open []schemas.Finding
	for _, b := range r.Review.Holding {
		if f, ok := earlier.Finding(b.ID); ok {
			open = append(open, f)
		}
	}
	return l.KeepFindings(append(open, r.Review.Undecided...))
}

// ReviewIn returns the review with the waivers and answers that s has for its findings.
func (r Recheck) ReviewIn(s run.State) *gate.Review {
	review, decided := r.Review, s.WithWaivers(r.Review.Undecided)
	review.Holding = nil
	for _, b := range r.Review.Holding {
		f, kept := s.Finding(b.ID)
		question, _ := s.Asked(run.FindingKey(b.ID))
		if kept && (f.Waiver != nil || question.Took(schemas.Choice{ID: run.FailsOption})) {
			decided = append(slices.Clip(decided), f)
		} else {
			review.Holding = append(review.Holding, b)
		}
	}
	s.Findings = decided
	now := gate.ReviewOf(s)
	review.Holding, review.Undecided = append(review.Holding, now.Holding...), now.Undecided
	review.SetAside, review.Waived = slices.Concat(review.SetAside, now.SetAside), slices.Concat(review.Waived, now.Waived)
	if len(decided) > 0 && len(review.Holding)+len(review.Undecided) == 0 {
		review.Objections = slices.Clone(review.Objections)
		for i, o := range review.Objections {
			review.Objections[i].Answers = cmp.Or(o.Answers, "its findings are waived or set aside")
		}
	}
	return &review
}

// Note says, for a summary, where the review comes from.
func (r Recheck) Note() string {
	return fmt.Sprintf("The checks were run again, with no worker. The review is that of run %s.", r.Of)
}

// AwaitWord is the reason to wait for a run that hangs on an undecided finding. If a waiver
// has brought it there since it ended, nobody has been asked yet, and a recheck asks.
func AwaitWord(s run.State) string {
	if slices.ContainsFunc(s.Clarifications, schemas.Clarification.Blocking) {
		return "A finding awaits your word."
	}
	return "A finding is undecided. To be asked about it: okstra recheck " + s.Task
}
