package run

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/run/stance"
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

// The verbs that change a published plan. Both take the Digest of the plan that the operator has read.
const (
	EditPlan Verb = "edit-plan" // Text is the whole plan, as JSON
	Address  Verb = "address"   // send it back, to have what the planners object to rewritten
)

// AddressKey is the key of the clarification that an [Address] leaves for the next run.
const AddressKey = "address-objections"

// PlanEdited puts the operator's own plan in the place of the run's. An approval of the earlier one lapses.
type PlanEdited struct {
	Plan json.RawMessage `json:"plan"`
	By   string          `json:"by"`
	// Obsolete lists the open questions about what the plan no longer says.
	Obsolete []string `json:"obsolete,omitempty"`
}

// An Edit is how a plan differs from the one that was voted on.
type Edit struct {
	Written json.RawMessage
	// By and At are of the last edit.
	By string
	At time.Time
}

func (e PlanEdited) apply(s *State, r Record) {
	if s.Draft == nil {
		return
	}
	draft, edited := *s.Draft, Edit{Written: s.Draft.Body, By: e.By, At: r.At}
	if s.Edit != nil {
		edited.Written = s.Edit.Written
	}
	draft.Body = e.Plan
	s.Draft, s.Edit, s.Approval = &draft, &edited, nil
	QuestionsSettled{Obsolete: e.Obsolete}.apply(s, r)
}

// CheckEdit returns why the run's plan cannot be edited. An empty digest stands for the plan as it is.
func (s State) CheckEdit(digest string) error {
	plan := s.Plan()
	if plan == nil || (digest != "" && digest != plan.Digest) || s.standingOf(plan) == planUnvoted {
		return s.CheckApproval(digest)
	}
	if i := slices.IndexFunc(s.Clarifications, schemas.Clarification.Holding); i >= 0 {
		return s.sentBack(s.Clarifications[i])
	}
	return nil
}

func (s State) sentBack(c schemas.Clarification) error {
	return Refuse(schemas.Blocked, "%s sent this plan back (%s); plan again with `okstra run --task %s`", c.ID, c.Disposition, s.Task)
}

func (s State) checkAddress(digest string) error {
	if err := s.CheckEdit(digest); err != nil {
		return err
	}
	if !slices.ContainsFunc(s.Plan().Items, func(item schemas.PlanItem) bool { return len(Objections(item)) > 0 }) {
		return errors.New("no planner objects to this plan; to have something else changed, request a revision or edit it")
	}
	return nil
}

// Objections returns what stands against a plan item, with nothing that tells who said it.
func Objections(item schemas.PlanItem) []string {
	var said []string
	for _, v := range stance.Last(item.Votes, func(v schemas.PlanVote) (string, int, schemas.Verdict) { return v.Worker, v.Round, v.Verdict }) {
		if !v.Verdict.Agrees() {
			said = append(said, v.Reason)
		}
	}
	slices.Sort(said)
	return slices.Compact(said)
}

// Objected returns an item's objections as one line, or "" if it has none.
func Objected(item schemas.PlanItem) string {
	objections := Objections(item)
	if len(objections) == 0 {
		return ""
	}
	headline, _, _ := strings.Cut(item.Text, "\n")
	return say.F("%s (%s): %s", item.ID, headline, say.Join(objections, " | "))
}

// DisputeKey is the key of the question about an objection to the plan item called id.
func DisputeKey(id string) string { return "plan-item/" + id }
