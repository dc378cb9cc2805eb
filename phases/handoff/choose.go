package handoff

import (
	"context"
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/questions"
	"okstra/schemas"
)

// The options of the questions about several stages.
var (
	oneForTask  = schemas.Choice{ID: "task", Label: "task: one pull request for all of it"}
	oneForStage = schemas.Choice{ID: "stages", Label: "stages: one for each stage, verified one by one"}
	stackThem   = schemas.Choice{ID: "stack", Label: "stack: one for each stage now, stacked"}
	pickSome    = schemas.Choice{ID: "pick", Label: "pick: choose which stages ship now"}
	onlyThis    = schemas.Choice{ID: "only", Label: "only: just the stage that was verified last"}
	collectThem = schemas.Choice{ID: "together", Label: "together: one pull request, on a branch that merges them"}
)

// A way is how stages become pull requests.
type way string

const (
	asVerified way = "as-verified" // the commit of the latest verification, as one
	oneByOne   way = "one-by-one"  // nothing now: each stage is verified alone first
	stacked    way = "stacked"
	together   way = "together"
	nothing    way = "nothing"
)

// A selection is the stages that a run ships, and how.
type selection struct {
	Way    way   `json:"way"`
	Stages []int `json:"stages,omitempty"`
}

func (h handoff) askAction(ctx context.Context, p *publish.Publisher) (schemas.Clarification, error) {
	question := schemas.Question{
		Statement:   say.F("The verdict on %s is %s. What is to be done with branch %s?", h.Name(), h.Verdict, p.Branch),
		Checked:     say.F("The branch is still at %s, the commit that was verified, and nothing is uncommitted.", ledger.Short(h.Commit)),
		Recommended: publish.ActionPush.Label, Why: "Your checkout stays as it is.",
	}
	if h.VerifiedAt != "" {
		question.Checked = say.F("The branch is at %s: the verified work on a newer base, where its checks were run again.", ledger.Short(h.Commit))
	}
	if listed, _ := listOf(h.Option("stage")); len(listed) > 1 { // admission has read it
		question.Statement, question.Checked = say.F("What is to be done with %s?", ledger.Name(listed...)), ""
	}
	actions := []schemas.Choice{publish.ActionPush, publish.ActionLocal, publish.ActionSkip, publish.ActionFollow}
	if p.Remote == "" && !publish.FlagPushes(h.Option("action")) { // a push that is asked for is refused with its remedy
		actions, question.Recommended, question.Why = actions[1:3], publish.ActionLocal.Label, "The repository has no remote to push to."
	}
	return publish.Choose(ctx, h.Lead, h.Option("action"), schemas.Clarification{Key: "action", Form: schemas.FormOne, Question: question}.Offering(actions...))
}

// choose settles what ships. Only several verified stages that no flag has named take a question.
func (h handoff) choose(ctx context.Context) (selection, error) {
	listed, err := listOf(h.Option("stage"))
	stack := h.parts.stack(h.Stages)
	switch wantsStack := h.Option("stack") != ""; {
	case err != nil, len(h.parts) < 2 && len(listed) < 2:
		return selection{Way: asVerified}, err
	case wantsStack && len(listed) > 0:
		return selection{stacked, listed}, nil
	case wantsStack:
		return selection{stacked, stack}, nil
	case len(listed) > 1:
		return h.asOne(listed), nil
	case h.Option("stage") != "":
		return selection{Way: asVerified}, nil
	}
	answer, err := h.askHow(ctx, stack)
	switch {
	case err != nil:
		return selection{}, err
	case answer.Took(oneForStage):
		return selection{Way: oneByOne}, nil
	case answer.Took(stackThem):
		return selection{stacked, stack}, nil
	case answer.Took(pickSome):
		return h.askWhich(ctx, stack)
	default:
		return selection{Way: asVerified}, nil
	}
}

// asOne ships stages as one pull request: on the commit that was verified if that has just those.
func (h handoff) asOne(stages []int) selection {
	if slices.Equal(slices.Sorted(slices.Values(stages)), slices.Sorted(slices.Values(h.Stages))) {
		return selection{Way: asVerified}
	}
	return selection{together, stages}
}

const whyStack = "Each is small enough to review, and goes into the branch of the stage that it builds on."

// askHow asks how several verified stages are to ship. If they were verified apart, a run that nobody attends ships the last alone.
func (h handoff) askHow(ctx context.Context, stack []int) (schemas.Clarification, error) {
	held := h.parts.obstacle(stack)
	c := schemas.Clarification{Key: "whole", Scope: schemas.ScopeRun, Form: schemas.FormOne, Question: schemas.Question{
		Statement:   say.F("One pull request for %s together, or one for each?", h.Name()),
		Recommended: stackThem.Label, Why: whyStack,
	}}
	switch {
	case len(h.Stages) > 1 && held == nil && len(stack) > 0:
		return h.Ask(ctx, c.Offering(oneForTask, oneForStage, stackThem, pickSome), questions.Pause)
	case len(h.Stages) > 1:
		if c.Recommended, c.Why = oneForTask.Label, "They were verified together."; held != nil {
			c.Why = held.Error()
		}
		return h.Ask(ctx, c.Offering(oneForTask, oneForStage), questions.Pause)
	case held == nil && len(stack) > 1:
		c.Key, c.Statement = "several", say.F("There are verdicts on %s. Which are to ship now?", ledger.Name(stack...))
		return h.Ask(ctx, c.Offering(onlyThis, stackThem, pickSome), questions.Withdraw)
	default:
		return c, nil
	}
}

// askWhich has the operator pick among stages until all that the pick depends on is in it or shipped.
func (h handoff) askWhich(ctx context.Context, stages []int) (selection, error) {
	var choices []schemas.Choice
	for _, p := range h.parts.only(stages) {
		name := partName([]int{p.Stage})
		label := say.F("%s: %s", name, p.Title)
		if len(p.DependsOn) > 0 {
			label = say.F("%s: %s (builds on %s)", name, p.Title, ledger.Name(p.DependsOn...))
		}
		choices = append(choices, schemas.Choice{ID: name, Label: label})
	}
	question := schemas.Question{Statement: "Which stages are to ship now?"}
	for turn := 1; ; turn++ {
		answer, err := h.Ask(ctx, schemas.Clarification{Key: fmt.Sprint("which/", turn), Scope: schemas.ScopeRun, Form: schemas.FormMany, Question: question}.Offering(choices...), questions.Pause)
		picked := slices.DeleteFunc(slices.Clone(stages), func(n int) bool { return !answer.Took(schemas.Choice{ID: partName([]int{n})}) })
		switch held := h.parts.obstacle(picked); {
		case err != nil, len(picked) == 0:
			return selection{Way: nothing}, err
		case held != nil:
			question.Statement = held.Error()
		case len(picked) == 1:
			return selection{stacked, picked}, nil
		default:
			return h.askTogether(ctx, picked)
		}
	}
}

func (h handoff) askTogether(ctx context.Context, stages []int) (selection, error) {
	answer, err := h.Ask(ctx, schemas.Clarification{Key: "together", Scope: schemas.ScopeRun, Form: schemas.FormOne, Question: schemas.Question{
		Statement:   say.F("One pull request for %s together, or one for each?", ledger.Name(stages...)),
		Recommended: stackThem.Label, Why: whyStack,
	}}.Offering(stackThem, collectThem), questions.Pause)
	if answer.Took(collectThem) {
		return h.asOne(stages), err
	}
	return selection{stacked, stages}, err
}
