package planning

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/route"
	"okstra/phases/internal/vote"
	"okstra/phases/lead"
	"okstra/schemas"
)

func conclude(s run.State) run.Outcome {
	o, plan, drafted := lead.Drafted[schemas.Plan](s)
	if !drafted {
		return o
	}
	in, noInputs := inputsStep.Result(s)
	votes, noVotes := votesOn(s, plan)
	unfound, unread := unfoundIn(s)
	if err := cmp.Or(noInputs, noVotes, unread); err != nil {
		return lead.Lacking(s, err)
	}
	record := &schemas.PlanRecord{Plan: plan, Items: votes.count(plan), Commands: plan.Commands(), Projects: in.Projects, Order: in.order(plan)}
	if votes.Held {
		record.Gate = vote.Gate(votes.rounds, record.Items, func(item schemas.PlanItem) bool { return votes.Advice || votes.waived(s, item) })
	}
	record.Commands = list.Add(record.Commands, in.configured(plan)...)
	if in.Previous != nil {
		record.Changes = changes(in.Previous.Plan, plan)
	}
	o.Rerun, record.Edit = votes.departures(s, plan), editOf(s, votes, plan)
	voted := absent(record.Items, absent(record.Items, itemsOf(votes.written)))
	var untaken []string
	record.Ledger, untaken = in.ledger(plan)
	record.Warnings = slices.Concat(editWarnings(record.Edit), warnings(s.Task, in, votes.terms, voted, o.Rerun), untaken, exemptions(plan), in.notes(plan), in.termWarnings(s, plan), unfound)

	o.Plan, o.Body, o.Sections = record, lead.JSON(outlineOf(plan)), slices.Concat(rewriteSections(votes, itemsOf(votes.written)), in.chainSection(plan), lead.Unvoted(s))
	o.Verdict = cmp.Or(string(record.Gate), "not-voted")
	o.Next = lead.Ready(route.Implementation, "The plan is approved.") // the lead holds this back until it is
	if record.Gate == schemas.GateAborted {
		o.Status = schemas.Blocked
		o.Next = schemas.Next{Phase: s.Type, Status: schemas.NextBlocked, Rationale: say.F(
			"No planner's vote on the plan came back, so it cannot be approved. Plan again: okstra run %s --task %s", s.Type, s.Task)}
	}
	return o
}

// An outline is as much of a plan as every later prompt of the task carries.
type outline struct {
	Direction string   `json:"direction"`
	Stages    []string `json:"stages"`
}

func outlineOf(plan schemas.Plan) outline {
	o := outline{Direction: plan.Direction}
	for _, s := range plan.Stages {
		o.Stages = append(o.Stages, fmt.Sprintf("%d. %s", s.Number, s.Title))
	}
	return o
}

func warnings(task string, in inputs, t terms, items []schemas.PlanItem, departures []string) []string {
	var all []string
	warn := func(when bool, format string, args ...any) {
		if when {
			all = append(all, say.F(format, args...))
		}
	}
	classed := func(class schemas.ItemClass) []string {
		return idsOf(list.Where(items, func(item schemas.PlanItem) bool { return item.Class == class }))
	}
	contested, unverified := classed(schemas.ItemContested), classed(schemas.ItemUnverified)
	warn(len(contested) > 0, "The planners are split on %s.", strings.Join(contested, ", "))
	warn(len(departures) > 0, "The plan was written before your answer to %s, which departs from it. Request a revision to have that taken in.", strings.Join(departures, ", "))
	warn(t.Skipped, "The vote was switched off, so nobody has checked this plan. That is not advised for one that will ship.")
	warn(!t.Held && !t.Skipped, "There was only one planner, so nobody has voted on this plan.")
	warn(t.Advice, "The plan has one stage and no design inputs, so the vote is only advice, and no objection blocks.")
	objected := idsOf(objectedTo(items))
	warn(len(objected) > 0, "Objections stand against %s, and the executor will be told of them. To have them acted on first: okstra approve %s --address", say.Join(objected, ", "), task)
	unfixable := votedSo(items, func(v schemas.PlanVote) bool {
		return v.Verdict == schemas.Disagree && v.Fixability != schemas.PlannerFixable && v.Fixability != schemas.NeedsUserInput
	})
	warn(len(unfixable) > 0, "An objection to %s does not say who can meet it, and was taken as planner-fixable.", strings.Join(unfixable, ", "))
	untried := votedSo(items, func(v schemas.PlanVote) bool { return v.Verdict.Agrees() && !filled(v.Reason) })
	warn(len(untried) > 0, "A vote for %s does not say what was tried against it.", text.Head(strings.Join(untried, ", "), longestQuote))
	warn(t.Held && len(unverified) > 0, "%s had fewer than two valid votes.", text.Count(len(unverified), "item"))
	warn(len(t.Carried) > 0, "The votes on %s carry over from the previous plan, and show as round %d.", text.Count(len(t.Carried), "unchanged item"), carriedRound)
	warn(in.Uncommitted, "The planners saw uncommitted work, which the stages will not have. Commit it first if the plan relies on it.")
	return all
}

// votedSo returns the ids of the items that have such a standing vote.
func votedSo(items []schemas.PlanItem, such func(schemas.PlanVote) bool) []string {
	return idsOf(list.Where(items, func(item schemas.PlanItem) bool { return slices.ContainsFunc(vote.Standing(item), such) }))
}

// exemptions names the stages that no failing test will hold, and the tests that will hold none any more.
func exemptions(plan schemas.Plan) (warnings []string) {
	for _, s := range plan.Stages {
		if s.Exempt() {
			warnings = append(warnings, say.F("Stage %d is exempt as %s: it starts with no failing test, so none will show that it works.", s.Number, s.Exemption))
		}
		for _, r := range s.Retires {
			warnings = append(warnings, say.F("Stage %d may remove or skip %s.", s.Number, r))
		}
	}
	return warnings
}

// rewriteSections keeps on record the objections to words that the plan no longer has.
func rewriteSections(votes voteRecord, items []schemas.PlanItem) []schemas.Section {
	mended := list.Where(absent(slices.Concat(votes.Carried, votes.rounds[0]), items), vote.Rewritable)
	if len(mended) == 0 {
		return nil
	}
	table := schemas.NewTable([]string{"Item", "As first written", "Objections"}, mended, func(item schemas.PlanItem) []string {
		return []string{item.ID, item.Text, say.Join(run.Objections(item), "\n")}
	})
	return []schemas.Section{{Title: "Rewritten after the vote", Blocks: []schemas.Block{{Table: table}}}}
}
