package planning

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/vote"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// carriedRound marks a vote that was cast on the previous plan.
const carriedRound = 0

var (
	stageMention = text.Pattern(`(?i)\b(?:stages?\s*#?|P-Step-)(\d+(?:\s*(?:,|and|&|, and)\s*\d+)*)`)
	digits       = text.Pattern(`\d+`)
)

// reopened returns the stages of the previous plan that the answers since are about, or none unless that can be told of every answer.
func reopened(previous schemas.PlanRecord, clarifications []schemas.Clarification) []int {
	unknown := func(n int) bool {
		return !slices.ContainsFunc(previous.Plan.Stages, func(s schemas.Stage) bool { return s.Number == n })
	}
	var all []int
	for _, c := range clarifications {
		if c.Status != schemas.Answered {
			continue
		}
		about := stagesOf(previous, c)
		if len(about) == 0 || slices.ContainsFunc(about, unknown) || c.Disposition == schemas.AsReject {
			return nil
		}
		all = append(all, about...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// onlyAddressing reports whether all that the operator has asked for since the previous plan is to have its objections met.
func onlyAddressing(clarifications []schemas.Clarification) bool {
	addresses := func(c schemas.Clarification) bool { return c.Status == schemas.Answered && c.Key == run.AddressKey }
	asksMore := func(c schemas.Clarification) bool {
		return c.Status == schemas.Answered && !addresses(c) && c.Disposition != schemas.AsAcceptRisk
	}
	return slices.ContainsFunc(clarifications, addresses) && !slices.ContainsFunc(clarifications, asksMore)
}

// stagesOf returns the stage of the item that c disputes, and those that its answer names.
func stagesOf(previous schemas.PlanRecord, c schemas.Clarification) []int {
	var stages []int
	for _, item := range previous.Items {
		if c.Key == disputeKey(item) {
			stages = append(stages, item.Stage)
		}
	}
	for _, mention := range stageMention().FindAllStringSubmatch(c.Answer, -1) {
		for _, number := range digits().FindAllString(mention[1], -1) {
			n, _ := strconv.Atoi(number) // one that overflows is no stage's
			stages = append(stages, n)
		}
	}
	return stages
}

// carried returns the items of plan that keep their votes: unchanged, and in no reopened stage or dependant of one.
func (in inputs) carried(plan schemas.Plan) []schemas.PlanItem {
	if len(in.Reopened) == 0 && !in.Addressing {
		return nil
	}
	again := in.again(plan)
	var carried []schemas.PlanItem
	for _, item := range itemsOf(plan) {
		before, _ := twin(item, in.Previous.Items)
		if item.Votes = vote.Standing(before); len(item.Votes) < fewestVoters || slices.Contains(again, item.Stage) || (in.Addressing && len(vote.Objections(item)) > 0) {
			continue
		}
		for i := range item.Votes {
			item.Votes[i].Round = carriedRound
		}
		carried = append(carried, item)
	}
	return carried
}

func withDependants(numbers []int, stages []schemas.Stage) []int {
	numbers = slices.Clone(numbers)
	for i := 0; i < len(numbers); i++ {
		for _, s := range stages {
			if slices.Contains(s.DependsOn, numbers[i]) && !slices.Contains(numbers, s.Number) {
				numbers = append(numbers, s.Number)
			}
		}
	}
	return numbers
}

// changes says what differs between two plans, a line each.
func changes(before, after schemas.Plan) []string {
	was, now := passages(before), passages(after)
	gone := absent(was, now)
	var lines []string
	for _, item := range absent(now, was) {
		i := slices.IndexFunc(gone, func(old schemas.PlanItem) bool { return old.ID == item.ID })
		if i < 0 {
			lines = append(lines, say.F("Added %s: %s", item.ID, oneLine(item.Text)))
			continue
		}
		lines = append(lines, say.F("Changed %s: %s (was: %s)", item.ID, difference(item, gone[i]), difference(gone[i], item)))
		gone = slices.Delete(gone, i, i+1)
	}
	for _, item := range gone {
		lines = append(lines, say.F("Removed %s: %s", item.ID, oneLine(item.Text)))
	}
	switch {
	case len(lines) > 0:
		return lines
	case !bytes.Equal(lead.JSON(before), lead.JSON(after)):
		return []string{"Only the order of its parts has changed."}
	default:
		return []string{"Nothing has changed."}
	}
}

// passages returns a plan's items and, in the same form, the parts of it that are not voted on.
func passages(p schemas.Plan) []schemas.PlanItem {
	all := itemsOf(p)
	add := func(id string, lines ...string) {
		all = append(all, schemas.PlanItem{ID: id, Text: say.Join(lines, "\n")})
	}
	for _, f := range p.Files {
		add(say.F("file %s", f.Path), string(f.Action), f.Summary, f.Details)
	}
	for _, s := range p.Stages {
		for _, r := range s.Retires {
			add(fmt.Sprintf("retired test of stage %d", s.Number), r.String())
		}
	}
	for _, seam := range p.TestSeams {
		add("test seam", seam)
	}
	for _, risk := range p.Risks {
		add("risk", risk)
	}
	for _, d := range p.Decisions {
		add(say.F("decision %s", d.Title), append([]string{d.Context, d.Decision, d.Consequences}, d.Alternatives...)...)
	}
	for _, term := range p.Glossary {
		add(say.F("term %s", term.Term), term.Meaning)
	}
	if d := p.Design; d != nil {
		for _, input := range d.Inputs {
			add(say.F("design input %s", input.ID), strings.Split(string(lead.JSON(input)), `,"`)...)
		}
		add("design", slices.Concat(d.Interfaces, d.Invariants, d.Assumptions, []string{d.Reach, d.RollbackSignal})...)
	}
	return all
}

// difference returns the lines of a that b lacks.
func difference(a, b schemas.PlanItem) string {
	others := strings.Split(b.Text, "\n")
	return oneLine(say.Join(list.Where(strings.Split(a.Text, "\n"), func(line string) bool { return !slices.Contains(others, line) }), "\n"))
}

func oneLine(s string) string {
	return text.Line(say.Join(strings.Split(strings.TrimSpace(s), "\n"), "; "))
}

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
