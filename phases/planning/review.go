package planning

import (
	"context"
	"fmt"
	"slices"

	"okstra/phases/lead"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/vote"
	"okstra/schemas"
)

const (
	fewestVoters = 2
	rewriteKey   = "plan-rewrite"
	// The round on the draft, and the one on its rewrite.
	firstRound, lastRound = 1, 2
)

var termsStep = run.Step[terms]{Key: "plan-poll"}

// roundStep holds the items that a round asked about, with the votes that it brought. Its batch has the same key.
func roundStep(round int) run.Step[[]schemas.PlanItem] {
	return run.Step[[]schemas.PlanItem]{Key: fmt.Sprintf("plan-vote-%d", round)}
}

// The terms of the vote are fixed on the first draft.
type terms struct {
	Held bool `json:"held"`
	// Skipped says that the operator switched the vote off.
	Skipped bool `json:"skipped,omitempty"`
	// Advice says that the plan is too small for the vote to hold it up.
	Advice bool `json:"advice"`
	// Carried holds the items whose votes come from the previous plan.
	Carried []schemas.PlanItem `json:"carried,omitempty"`
}

// A voteRecord is what the journal holds of the vote. Every class and the gate are counted from it.
type voteRecord struct {
	terms
	// rounds holds, for each round, the items that it asked about with the votes that it brought.
	rounds [][]schemas.PlanItem
	// written is the plan that was voted on, before any edit by the operator.
	written schemas.Plan
}

// votesOn fails if the plan was to be voted on, and some part of it never was.
func votesOn(s run.State, plan schemas.Plan) (v voteRecord, err error) {
	if v.terms, err = termsStep.Result(s); err != nil {
		return v, err
	}
	if v.written, err = writtenPlan(s, plan); err != nil {
		return v, err
	}
	unasked := absent(itemsOf(v.written), v.Carried)
	v.rounds = make([][]schemas.PlanItem, lastRound)
	for i := range v.rounds {
		items, err := roundStep(firstRound + i).Optional(s)
		if err != nil {
			return v, err
		}
		if items != nil {
			v.rounds[i], unasked = *items, absent(unasked, *items)
		}
	}
	if v.Held && len(unasked) > 0 {
		return v, fmt.Errorf("the vote on %s %w", unasked[0].ID, run.ErrNotTaken)
	}
	return v, nil
}

// count returns the items of plan, each with every vote on its present words.
func (v voteRecord) count(plan schemas.Plan) []schemas.PlanItem {
	items := itemsOf(plan)
	for i, item := range items {
		for _, voted := range slices.Insert(slices.Clone(v.rounds), 0, v.Carried) {
			same, _ := twin(item, voted)
			items[i].Votes = append(items[i].Votes, same.Votes...)
			if item.ID == noVariationItem && same.ID == firstNoVariationItem {
				items[i].ID = same.ID
			}
		}
		items[i].Class = vote.ClassOf(items[i])
	}
	return items
}

// A review takes a written plan through the planners' vote.
type review struct {
	lead *lead.Lead
	inputs
}

// hold returns the plan as it stands after the vote and the one rewrite.
func (r review) hold(ctx context.Context, plan schemas.Plan) (schemas.Plan, error) {
	plan, err := r.firstDesign(ctx, plan)
	if err != nil {
		return plan, err
	}
	t, err := lead.Do(r.lead, termsStep, func() (terms, error) {
		if r.lead.Option("no-plan-verification") != "" || !r.lead.Config.VerifiesPlans() {
			return terms{Skipped: true}, nil
		}
		if len(r.lead.State().Active(run.RoleAnalyser)) < fewestVoters {
			return terms{}, nil
		}
		return terms{Held: true, Advice: len(plan.Stages) == 1 && len(needs(plan)) == 0, Carried: r.carried(plan)}, nil
	})
	if err != nil || !t.Held {
		return plan, err
	}
	voted, err := r.round(ctx, firstRound, plan, absent(itemsOf(plan), t.Carried))
	if err != nil || t.Advice || r.Addressing {
		return plan, err
	}
	disputed := list.Where(voteRecord{terms: t, rounds: [][]schemas.PlanItem{voted}}.count(plan), vote.Rewritable)
	if len(disputed) == 0 {
		return plan, nil
	}
	rewritten, err := r.rewrite(ctx, plan, disputed)
	if err == nil {
		rewritten, err = r.designed(ctx, lastRound, rewritten, plan, disputed)
	}
	if err != nil {
		return plan, err
	}
	_, err = r.round(ctx, lastRound, rewritten, affected(plan, rewritten, disputed))
	return rewritten, err
}

type dispute struct {
	askedItem
	Objections []string `json:"objections"`
}

// rewrite returns the plan as it was if the writer fails, which leaves the objections standing.
func (r review) rewrite(ctx context.Context, plan schemas.Plan, disputed []schemas.PlanItem) (schemas.Plan, error) {
	if len(list.Where(disputed, isDesignItem)) == len(disputed) {
		return plan, nil
	}
	writing := r.rewriting(plan, disputed)
	writing.Key = rewriteKey
	draft, err := lead.Write(ctx, r.lead, writing)
	if err != nil || draft == nil {
		return plan, err
	}
	return draft.Body, nil
}

// rewriting asks the writer to meet the objections to some items of a plan, and to leave the rest alone.
func (in inputs) rewriting(plan schemas.Plan, disputed []schemas.PlanItem) lead.Writing[schemas.Plan] {
	var material struct {
		Disputed []dispute `json:"disputed"`
	}
	plan.Design, disputed = nil, slices.DeleteFunc(slices.Clone(disputed), isDesignItem) // the design is rewritten apart
	plan.Stages = slices.Clone(plan.Stages)
	for i := range plan.Stages {
		plan.Stages[i].Conformance.Requires.Words = "" // an answer has only the list, so it could not copy them
	}
	for _, item := range disputed {
		material.Disputed = append(material.Disputed, dispute{asked(item), run.Objections(item)})
	}
	return lead.Writing[schemas.Plan]{
		Duty: "plan-rewrite", Material: material, Attachments: slices.Concat(in.aims(), attachPlan("The plan", plan)),
		Check: func(draft schemas.Draft[schemas.Plan]) []string {
			return append(in.faults(draft.Body), overreach(plan, draft.Body, disputed)...)
		},
	}
}

// overreach lists what a rewrite changed without cause.
func overreach(before, after schemas.Plan, disputed []schemas.PlanItem) []string {
	var faults []string
	for _, gone := range absent(itemsOf(before), itemsOf(after)) {
		if !slices.ContainsFunc(disputed, func(d schemas.PlanItem) bool { return bearsOn(d, gone) }) {
			faults = append(faults, fmt.Sprintf("%s was not disputed, and must stay as it was: %.200q", gone.ID, gone.Text))
		}
	}
	return faults
}

// affected returns the items that a rewrite changed, and the disputed ones that it may have mended through them.
func affected(before, after schemas.Plan, disputed []schemas.PlanItem) []schemas.PlanItem {
	changed := absent(itemsOf(after), itemsOf(before))
	return list.Where(itemsOf(after), func(item schemas.PlanItem) bool {
		_, isNew := twin(item, changed)
		_, wasDisputed := twin(item, disputed)
		return isNew || (wasDisputed && slices.ContainsFunc(changed, func(c schemas.PlanItem) bool { return bearsOn(item, c) }))
	})
}
