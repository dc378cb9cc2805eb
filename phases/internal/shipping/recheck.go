package shipping

import (
	"cmp"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/phases/internal/gate"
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

// ReviewIn returns the review with the answers that s has to its undecided findings.
func (r Recheck) ReviewIn(s run.State) *gate.Review {
	s.Findings = r.Review.Undecided
	answered, review := gate.ReviewOf(s), r.Review
	review.Holding, review.Undecided = slices.Concat(review.Holding, answered.Holding), answered.Undecided
	review.SetAside = slices.Concat(review.SetAside, answered.SetAside)
	if len(r.Review.Undecided) > 0 && len(review.Holding)+len(review.Undecided) == 0 {
		review.Objections = slices.Clone(review.Objections)
		for i, o := range review.Objections {
			review.Objections[i].Answers = cmp.Or(o.Answers, "its finding is set aside")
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
