package handoff

import (
	"context"
	"fmt"

	"okstra/phases/internal/publish"
	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

// The options of the question about several stages.
var (
	oneForTask  = schemas.Choice{ID: "task", Label: "task: one pull request for all of it"}
	oneForStage = schemas.Choice{ID: "stages", Label: "stages: one for each stage, verified one by one"}
)

func (h handoff) askAction(ctx context.Context, p *publish.Publisher) (schemas.Clarification, error) {
	question := schemas.Question{
		Statement:   fmt.Sprintf("The verdict on %s is %s. What is to be done with branch %s?", h.Name(), h.Verdict, p.Branch),
		Checked:     fmt.Sprintf("The branch is still at %s, the commit that was verified, and nothing is uncommitted.", shipping.Short(h.Commit)),
		Recommended: publish.ActionPush.Label, Why: "Your checkout stays as it is.",
	}
	actions := []schemas.Choice{publish.ActionPush, publish.ActionLocal, publish.ActionSkip}
	if p.Remote == "" && h.Option("action") != publish.ActionPush.ID { // a push that is asked for is refused with its remedy
		actions, question.Recommended, question.Why = actions[1:], publish.ActionLocal.Label, "The repository has no remote to push to."
	}
	return publish.Choose(ctx, h.Lead, h.Option("action"), schemas.Clarification{Key: "action", Form: schemas.FormOne, Question: question}.Offering(actions...))
}

// askWhole reports whether what was verified goes into one pull request. For several stages that takes the operator's pick.
func (h handoff) askWhole(ctx context.Context) (bool, error) {
	if len(h.Stages) < 2 || h.Option("stage") == shipping.All {
		return true, nil
	}
	answer, err := publish.Choose(ctx, h.Lead, "", schemas.Clarification{Key: "whole", Form: schemas.FormOne, Question: schemas.Question{
		Statement:   fmt.Sprintf("One pull request for %s together, or one for each?", h.Name()),
		Recommended: oneForTask.Label, Why: "They were verified together.",
	}}.Offering(oneForTask, oneForStage))
	return answer.Took(oneForTask), err
}
