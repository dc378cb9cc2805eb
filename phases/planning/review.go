package planning

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/vote"
	"okstra/phases/lead"
	"okstra/prompts"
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

func skipsVote(l *lead.Lead) bool {
	return l.Option("no-plan-verification") != "" || !l.Config.VerifiesPlans()
}

// hold returns the plan as it stands after the vote and the one rewrite.
func (r review) hold(ctx context.Context, plan schemas.Plan) (schemas.Plan, error) {
	plan, err := r.firstDesign(ctx, plan)
	if err != nil {
		return plan, err
	}
	t, err := lead.Do(r.lead, termsStep, func() (terms, error) {
		if skipsVote(r.lead) {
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

// An askedItem is a plan item with nothing that tells how the count stands.
type askedItem struct {
	ID    string `json:"id"`
	Stage int    `json:"stage,omitempty"`
	Text  string `json:"text"`
}

func asked(item schemas.PlanItem) askedItem { return askedItem{item.ID, item.Stage, item.Text} }

type roundInput struct {
	Round int         `json:"round"`
	Items []askedItem `json:"items"`
}

// round has the planners vote on items, and returns them with the votes, as journaled.
func (r review) round(ctx context.Context, round int, plan schemas.Plan, items []schemas.PlanItem) ([]schemas.PlanItem, error) {
	if len(items) == 0 {
		return nil, nil
	}
	same := echoes(r.lead.State(), plan, items)
	ids, step := slices.DeleteFunc(idsOf(items), func(id string) bool { return same[id] != "" }), roundStep(round)
	opinions, err := lead.Round[schemas.PlanBallot, schemas.PlanOpinion]{
		Key: step.Key, Step: schemas.StepPlanVote, Voters: r.lead.State().Active(run.RoleAnalyser),
		Announce: run.PlanRoundOpened{Round: round, Items: len(items)},
		Asked:    func(string) []string { return ids },
		Assign: func(_ string, ids []string) lead.Assignment {
			onBallot := list.Where(items, func(item schemas.PlanItem) bool { return slices.Contains(ids, item.ID) })
			echoed := list.Where(items, func(item schemas.PlanItem) bool { return same[item.ID] != "" })
			input := roundInput{Round: round, Items: list.Map(onBallot, func(item schemas.PlanItem) askedItem { return asked(r.forBallot(plan, item)) })}
			return lead.Assignment{Duty: "plan-vote", Data: input, Attachments: slices.Concat(r.aims(), restOf(plan, slices.Concat(onBallot, echoed)), blockedIsNoFault(plan))}
		},
		Read: func(_ string, ballot schemas.PlanBallot) map[string]schemas.PlanOpinion {
			return validOpinions(ballot, ids)
		},
		Missing: func(id, reason string) schemas.PlanOpinion {
			return schemas.PlanOpinion{ID: id, Verdict: schemas.VerificationError, Reason: reason}
		},
	}.Hold(ctx, r.lead)
	if err != nil {
		return nil, err
	}
	return lead.Do(r.lead, step, func() ([]schemas.PlanItem, error) {
		files := r.lead.Files()
		for _, voter := range r.lead.State().Workers {
			for _, opinion := range opinions[voter.ID] {
				v := schemas.PlanVote{Worker: voter.ID, Round: round, PlanOpinion: opinion}
				v.Reproduced = v.Verdict == schemas.Disagree && reproduces(files, v.Probe)
				for i, item := range items {
					if v.ID = item.ID; cmp.Or(same[item.ID], item.ID) == opinion.ID {
						items[i].Votes = append(items[i].Votes, v)
					}
				}
			}
		}
		return items, nil
	})
}

func blockedIsNoFault(plan schemas.Plan) []prompts.Attachment {
	if !slices.ContainsFunc(needs(plan), func(input schemas.DesignInput) bool { return input.Status == schemas.InputBlocked }) {
		return nil
	}
	return attach("Blocked design inputs", "The operator is asked about each, so that one is blocked is no fault. Disagree only if it has a safe default after all.")
}

func validOpinions(ballot schemas.PlanBallot, asked []string) map[string]schemas.PlanOpinion {
	valid := map[string]schemas.PlanOpinion{}
	for _, opinion := range ballot.Votes {
		if opinion.ID == firstNoVariationItem && slices.Contains(asked, noVariationItem) {
			opinion.ID = noVariationItem
		}
		// A voter's own verification-error counts for nothing, and is kept for its reason.
		if opinion.Verdict.Counts() || (opinion.Verdict == schemas.VerificationError && !valid[opinion.ID].Verdict.Counts()) {
			valid[opinion.ID] = opinion
		}
	}
	return valid
}

// reproduces reports whether the lead finds what a probe asserts. What it cannot look at proves nothing.
func reproduces(files *cite.Tree, p schemas.Probe) bool {
	switch p.Kind {
	case schemas.ProbePathExists, schemas.ProbePathAbsent:
		exists, inside := files.Exists(p.Path)
		return filled(p.Path) && inside && exists == (p.Kind == schemas.ProbePathExists)
	case schemas.ProbeLiteralPresent, schemas.ProbeLiteralAbsent:
		contains, readable := files.Contains(p.Path, p.Literal)
		return filled(p.Literal) && readable && contains == (p.Kind == schemas.ProbeLiteralPresent)
	case schemas.ProbeCitationsDiffer:
		words := func(e schemas.Evidence) string { return strings.Join(strings.Fields(e.Quote), "") }
		both := files.CheckAll(p.Citations)
		return len(both) == 2 && both[0].Holds() && both[1].Holds() && words(both[0]) != words(both[1])
	default:
		return false
	}
}
