package planning

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/vote"
	"okstra/phases/lead"
	"okstra/schemas"
)

// longestQuote is how much of an item or an objection goes into a question's statement, in bytes. Its detail has the rest.
const longestQuote = 160

func disputeKey(item schemas.PlanItem) string { return run.DisputeKey(item.ID) }

func inputKey(index int) string { return fmt.Sprintf("design-input/%d", index+1) }

// raiseQuestions leaves to the operator what the planners could not settle.
func raiseQuestions(ctx context.Context, l *lead.Lead, in inputs, plan schemas.Plan) error {
	votes, err := votesOn(l.State(), plan)
	if err != nil {
		return err
	}
	var raised []schemas.Clarification
	if !votes.Advice {
		for _, item := range list.Where(votes.count(plan), vote.Fails) {
			question := disputeQuestion(item)
			if in.wasRewritten(l.State(), item) {
				question.Checked = say.F("%s %s", question.Checked, "The one rewrite did not meet the objection.")
			}
			raised = append(raised, question)
		}
	}
	if !boundary.Small(plan) {
		if err := l.HoldApproval(in.unclearTerms(l.State(), plan)...); err != nil {
			return err
		}
		for _, row := range uncovered(l.State(), plan) {
			raised = append(raised, coverageQuestion(row))
		}
	}
	for i, input := range needs(plan) {
		if input.Status == schemas.InputBlocked {
			raised = append(raised, schemas.Clarification{Key: inputKey(i), Question: schemas.Question{
				Kind: schemas.KindMaterial, Statement: say.F("The plan cannot start without this: %s", input.Need),
				Checked: "The planners could not settle it from the code.",
				Options: []string{input.Proposal}, Recommended: input.Proposal, Why: "The plan is written for it.",
			}})
		}
	}
	for _, c := range raised {
		c.Scope, c.Blocks = schemas.ScopeReport, schemas.BlocksApproval
		if _, err := l.Ask(ctx, c, questions.Leave); err != nil {
			return err
		}
	}
	return nil
}

// wasRewritten reports whether the writer has had its one try at the objections to an item.
func (in inputs) wasRewritten(s run.State, item schemas.PlanItem) bool {
	key := rewriteKey
	if isDesignItem(item) {
		key = designBatch(lastRound)
	}
	_, tried := s.Batch(key)
	return (tried && vote.Rewritable(item)) || slices.Contains(idsOf(in.addressed()), item.ID)
}

func disputeQuestion(item schemas.PlanItem) schemas.Clarification {
	headline, _, _ := strings.Cut(item.Text, "\n")
	objections := run.Objections(item)
	checked := "Most planners disagree with it."
	if item.Class == schemas.ItemReproduced {
		checked = "okstra checked the fact behind the objection, and found it true."
	}
	return schemas.Clarification{
		Key: disputeKey(item), Category: categoryOf(item), Detail: say.F("%s\n\nObjections:\n- %s", item.Text, say.Join(objections, "\n- ")),
		Question: schemas.Question{
			Statement: say.F("An objection stands against %s (%s): %q. Accept the risk, or request a revision?",
				item.ID, text.Head(headline, longestQuote), text.Head(objections[0], longestQuote)),
			Checked: checked, Options: []string{"Accept the risk, and keep it as written"},
		},
	}
}

// categoryOf tells an objection to what a plan gets wrong from one to how it goes about it.
func categoryOf(item schemas.PlanItem) schemas.Category {
	critical := func(v schemas.PlanVote) bool {
		return v.Kind == schemas.ObjectionContradiction || v.Kind == schemas.ObjectionUncovered
	}
	if slices.ContainsFunc(vote.Objections(item), critical) {
		return schemas.CorrectnessCritical
	}
	return schemas.NoncriticalDissent
}

// waived reports whether the operator has let a failed item through.
func (v voteRecord) waived(s run.State, item schemas.PlanItem) bool {
	c, asked := v.question(s, item)
	return asked && c.Status != schemas.Open && !c.Disposition.Objects()
}

// question returns the one about an objection to item, which an edit may have given another id.
func (v voteRecord) question(s run.State, item schemas.PlanItem) (schemas.Clarification, bool) {
	asWritten, _ := twin(item, v.count(v.written))
	return s.Asked(disputeKey(asWritten))
}

// departures lists the answers, to a design input or an objection, that are in the operator's own words: the plan has not taken those in.
func (v voteRecord) departures(s run.State, plan schemas.Plan) []string {
	var keys, ids []string
	for _, item := range v.count(v.written) {
		if _, kept := twin(item, itemsOf(plan)); kept {
			keys = append(keys, disputeKey(item))
		}
	}
	for i, input := range needs(v.written) {
		if slices.Contains(needs(plan), input) {
			keys = append(keys, inputKey(i))
		}
	}
	for _, row := range plan.Requirements {
		if !covers(row) {
			keys = append(keys, coverageKey(row))
		}
	}
	for _, key := range keys {
		if c, asked := s.Asked(key); asked && c.Disposition == schemas.AsAnswer && len(c.Picked) == 0 {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
