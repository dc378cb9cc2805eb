package run

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/schemas"
)

// A planStanding is how far a published plan is from being approved.
type planStanding int

const (
	planAwaitsApproval planStanding = iota
	planApproved
	planSentBack
	planUnvoted // no planner's vote came back
)

// standingOf is the one place that says whether a plan is approved.
func (s State) standingOf(plan *schemas.PlanRecord) planStanding {
	switch {
	case plan.Gate == schemas.GateAborted:
		return planUnvoted
	case slices.ContainsFunc(s.Clarifications, schemas.Clarification.Holding):
		return planSentBack
	case s.Approval != nil && s.Approval.Digest == plan.Digest:
		return planApproved
	default:
		return planAwaitsApproval
	}
}

// HoldForApproval gives the plan of o its digest and its approval, and holds the next step until it has one.
// The digest is of the draft as it is stored, so that it stays the same when the plan's type gains a field.
func (s State) HoldForApproval(o *Outcome) {
	if o.Plan == nil {
		return
	}
	plan := *o.Plan
	if s.Draft != nil {
		plan.Digest = fmt.Sprintf("%x", sha256.Sum256(s.Draft.Body))
	} else {
		plan.Digest = plan.Plan.Digest()
	}
	plan.Approval, plan.Approved = s.Approval, s.standingOf(&plan) == planApproved
	if o.Plan = &plan; !plan.Approved && o.Status == schemas.Completed {
		o.Status, o.Next.Status = schemas.AwaitingInput, schemas.NextPending
		o.Next.Rationale = say.F("The plan awaits your approval: okstra approve %s", s.Task)
	}
}

func (s State) awaitsApproval() bool {
	plan := s.Plan()
	return plan != nil && !plan.Approved && s.standingOf(plan) <= planApproved
}

// CheckApproval returns why the run's plan cannot be approved. An empty digest stands for the plan as it is.
func (s State) CheckApproval(digest string) error {
	plan := s.Plan()
	switch {
	case plan == nil:
		return fmt.Errorf("run %s published no plan; make one with `okstra run implementation-planning --task %s`", s.Ref, s.Task)
	case digest != "" && digest != plan.Digest:
		return errors.New("the plan has changed since it was shown; read it again")
	case plan.Approved:
		return say.Errorf("the plan is approved: %w", ErrAlreadyDone)
	case s.standingOf(plan) == planUnvoted:
		return Refuse(schemas.Blocked, "no planner's vote on the plan came back; plan again with `okstra run %s --task %s`", s.Type, s.Task)
	}
	for _, c := range s.Clarifications {
		if c.Blocking() {
			return Refuse(schemas.AwaitingInput, "%s blocks approval: %s\nanswer it first: %s", c.ID, c.Statement, AnswerCommand(s.Task, c))
		}
		if c.Holding() {
			return s.sentBack(c)
		}
	}
	return nil
}
