package run

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/run/stance"
	"okstra/schemas"
)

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
