package planning

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"okstra/internal/lang/say"
	"okstra/phases/lead"

	"okstra/internal/list"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/prompts"
	"okstra/schemas"
)

var wholePlan = schemas.Choice{ID: "whole-plan", Label: "The whole plan"}

// reopen returns the stages that the answers since the previous plan are about, and none for the whole plan.
// The operator is asked about an answer that names no stage.
func reopen(ctx context.Context, l *lead.Lead, previous schemas.PlanRecord) ([]int, error) {
	answers := list.Where(l.State().Clarifications, func(c schemas.Clarification) bool { return c.Status == schemas.Answered && c.Inherited })
	if len(previous.Plan.Stages) < 2 || slices.ContainsFunc(answers, func(c schemas.Clarification) bool { return c.Disposition == schemas.AsReject }) {
		return reopened(previous, answers), nil
	}
	var stages []int
	for i, c := range answers {
		if about := reopened(previous, answers[i:i+1]); len(about) > 0 {
			stages = append(stages, about...)
			continue
		}
		picked, err := l.Ask(ctx, whichStages(previous.Plan, c), questions.Withdraw)
		switch {
		case err != nil:
			return nil, err
		case picked.Status != schemas.Answered:
			return nil, l.Notice(`The answer to %s names no stage, so the whole plan is written and voted on again. One that says "stage 2" narrows that.`, c.ID)
		case picked.Took(wholePlan) || len(picked.Picked) == 0:
			return nil, nil
		}
		for _, s := range list.Where(previous.Plan.Stages, func(s schemas.Stage) bool { return picked.Took(stageChoice(s)) }) {
			stages = append(stages, s.Number)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(stages))), nil
}

func stageChoice(s schemas.Stage) schemas.Choice {
	return schemas.Choice{ID: strconv.Itoa(s.Number), Label: say.F("Stage %d: %s", s.Number, s.Title)}
}

func whichStages(plan schemas.Plan, c schemas.Clarification) schemas.Clarification {
	return schemas.Clarification{Key: "stages/" + c.ID, Form: schemas.FormMany, Detail: c.Statement + "\n\n" + c.Answer, Question: schemas.Question{
		Statement: say.F("Which stages is your answer to %s about? Only those are planned and voted on again.", c.ID),
	}}.Offering(append(list.Map(plan.Stages, stageChoice), wholePlan)...)
}

// again returns the stages that a narrow re-plan may change.
func (in inputs) again(plan schemas.Plan) []int {
	return withDependants(in.Reopened, slices.Concat(in.Previous.Plan.Stages, plan.Stages))
}

func (in inputs) narrowing() []prompts.Attachment {
	if len(in.Reopened) == 0 {
		return nil
	}
	return attach("What is reopened", fmt.Sprintf("Only %s, and what the answers change outside any stage. "+
		"Study and report nothing else: the other stages stand, word for word.", ledger.Name(in.again(schemas.Plan{})...)))
}

// addressed returns the items that this run is to meet the objections to, if that is all it does.
func (in inputs) addressed() []schemas.PlanItem {
	if !in.Addressing {
		return nil
	}
	return objectedTo(in.Previous.Items)
}
