package planning

import (
	"context"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/vote"
	"okstra/schemas"
)

const (
	fewestVoters = 2
	pollKey      = "plan-poll"
	rewriteKey   = "plan-rewrite"
	// The round on the draft, and the one on its rewrite.
	firstRound, lastRound = 1, 2
)

func roundKey(round int) string { return fmt.Sprintf("plan-vote-%d", round) }

// A poll is the terms of the vote, fixed on the first draft.
type poll struct {
	Held bool `json:"held"`
	// Advice says that the plan is too small for the vote to hold it up.
	Advice bool `json:"advice"`
	// Carried holds the items whose votes come from the previous plan.
	Carried []schemas.PlanItem `json:"carried,omitempty"`
}

// A ledger is what the journal holds of the vote. Every class and the gate are counted from it.
type ledger struct {
	poll
	// rounds holds, for each round, the items that it asked about with the votes that it brought.
	rounds [][]schemas.PlanItem
}

func ledgerOf(s run.State) ledger {
	var l ledger
	l.poll, _ = run.Recall[poll](s, pollKey)
	for round := firstRound; round <= lastRound; round++ {
		items, _ := run.Recall[[]schemas.PlanItem](s, roundKey(round))
		l.rounds = append(l.rounds, items)
	}
	return l
}

// count returns the items of plan, each with every vote on its present words.
func (l ledger) count(plan schemas.Plan) []schemas.PlanItem {
	items := itemsOf(plan)
	for i, item := range items {
		for _, voted := range slices.Insert(slices.Clone(l.rounds), 0, l.Carried) {
			same, _ := twin(item, voted)
			items[i].Votes = append(items[i].Votes, same.Votes...)
		}
		items[i].Class = vote.ClassOf(items[i])
	}
	return items
}

// A review takes a written plan through the planners' vote.
type review struct {
	lead *phases.Lead
	grounds
}

// hold returns the plan as it stands after the vote and the one rewrite.
func (r review) hold(ctx context.Context, plan schemas.Plan) (schemas.Plan, error) {
	p, err := phases.Step(r.lead, pollKey, func() (poll, error) {
		if len(r.lead.State().Active(run.RoleAnalyser)) < fewestVoters {
			return poll{}, nil
		}
		return poll{Held: true, Advice: len(plan.Stages) == 1 && len(plan.DesignInputs) == 0, Carried: r.carried(plan)}, nil
	})
	if err != nil || !p.Held {
		return plan, err
	}
	voted, err := r.round(ctx, firstRound, plan, absent(itemsOf(plan), p.Carried))
	if err != nil || p.Advice {
		return plan, err
	}
	disputed := where(ledger{p, [][]schemas.PlanItem{voted}}.count(plan), vote.Rewritable)
	if len(disputed) == 0 {
		return plan, nil
	}
	rewritten, err := r.rewrite(ctx, plan, disputed)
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
	var material struct {
		Disputed []dispute `json:"disputed"`
	}
	for _, item := range disputed {
		material.Disputed = append(material.Disputed, dispute{asked(item), reasons(item)})
	}
	draft, err := phases.Write(ctx, r.lead, phases.Writing[schemas.Plan]{
		Key: rewriteKey, Duty: "plan-rewrite", Material: material, Attachments: slices.Concat(r.aims(), attachPlan("The plan", plan)),
		Check: func(draft schemas.Draft[schemas.Plan]) []string {
			return append(r.faults(draft.Body), overreach(plan, draft.Body, disputed)...)
		},
	})
	if err != nil || draft == nil {
		return plan, err
	}
	return draft.Body, nil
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
	return where(itemsOf(after), func(item schemas.PlanItem) bool {
		_, isNew := twin(item, changed)
		_, wasDisputed := twin(item, disputed)
		return isNew || (wasDisputed && slices.ContainsFunc(changed, func(c schemas.PlanItem) bool { return bearsOn(item, c) }))
	})
}
