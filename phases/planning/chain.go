package planning

import (
	"fmt"
	"slices"

	"okstra/internal/brief"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

var questionID = text.Pattern(`\bC-\d+\b`)

// fromBrief makes requirements of what a brief asks for. Its end states come first.
func fromBrief(b brief.Brief) (requirements []schemas.StatedRequirement) {
	states := b.EndStates()
	for i, want := range b.Wants() {
		r := schemas.StatedRequirement{ID: fmt.Sprintf("R-%03d", i+1), Statement: want, Source: want}
		if i < len(states) {
			r.Source = states[i].ID
		}
		requirements = append(requirements, r)
	}
	return requirements
}

func covers(row schemas.Coverage) bool { return row.Status == "" || row.Status == schemas.Covered }

// carrier returns the requirement that an end state leads to.
func (in inputs) carrier(state brief.EndState) (schemas.StatedRequirement, bool) {
	return list.Find(in.Requirements, func(r schemas.StatedRequirement) bool { return earlier.Carries(r, state) })
}

// chain notes each broken link from the brief to the stages, and from the stages back.
func (c *checker) chain() {
	c.found = append(c.found, c.Unsourced...)
	for _, state := range c.EndStates {
		_, carried := c.carrier(state)
		c.need(carried, "No requirement carries the brief's end state %s: %.200q", state.ID, state.Statement)
	}
	for _, r := range c.Requirements {
		c.need(c.hasRow(r.ID), "No step covers %s, which the brief asks for: %.200q", r.ID, r.Statement)
	}
	for _, row := range c.plan.Requirements {
		c.need(covers(row), "%s is not covered (%s): %s", row.ID, row.Status, row.Note)
		c.need(row.Status != schemas.CoverageBlocked || questionID().MatchString(row.Note), "%s is blocked, and names no question that it waits for.", row.ID)
		c.need(row.Status != schemas.Deviation || filled(questionID().ReplaceAllString(row.Note, "")), "%s deviates, and does not say what it does instead.", row.ID)
		stated := slices.ContainsFunc(c.Requirements, func(r schemas.StatedRequirement) bool { return r.ID == row.ID })
		c.need(stated || c.FromBrief || len(c.Requirements) == 0, "%s is not among the task's requirements: %.200q", row.ID, row.Statement)
	}
	for _, s := range c.plan.Stages {
		c.need(c.askedFor(s.Number), "No requirement asks for stage %d (%s), or for a stage that builds on it.", s.Number, s.Title)
	}
}

func (c *checker) askedFor(number int) bool {
	serves := withDependants([]int{number}, c.plan.Stages)
	return slices.ContainsFunc(c.plan.Requirements, func(row schemas.Coverage) bool { return slices.Contains(serves, row.Stage) })
}

func coverageKey(row schemas.Coverage) string { return "coverage/" + row.ID }

// uncovered returns the rows that keep a plan from being approved: all but those covered, and deviations that the operator has confirmed.
func uncovered(s run.State, plan schemas.Plan) []schemas.Coverage {
	return list.Where(plan.Requirements, func(row schemas.Coverage) bool {
		c, asked := s.Clarification(questionID().FindString(row.Note))
		confirmed := row.Status == schemas.Deviation && asked && c.Answer != "" && c.Status != schemas.Obsolete &&
			(c.Key != coverageKey(row) || !c.Disposition.Objects()) // to send this very row back confirms nothing
		return !covers(row) && !confirmed && (!asked || !c.Blocking())
	})
}

func coverageQuestion(row schemas.Coverage) schemas.Clarification {
	return schemas.Clarification{Key: coverageKey(row), Category: schemas.CorrectnessCritical, Detail: row.Note, Question: schemas.Question{
		Statement: say.F("The plan does not meet %s (%s): %s Accept that, or request a revision?", row.ID, row.Status, row.Statement),
		Checked:   "The plan says so itself.", Options: []string{"Accept the plan without it"},
	}}
}

// chainSection follows each end state of the brief to its stages.
func (in inputs) chainSection(plan schemas.Plan) []schemas.Section {
	if len(in.EndStates) == 0 {
		return nil
	}
	table := schemas.NewTable([]string{"End state", "Says", "Requirement", "Reaches"}, in.EndStates, func(state brief.EndState) []string {
		r, carried := in.carrier(state)
		var reaches []string
		for _, row := range list.Where(plan.Requirements, func(row schemas.Coverage) bool { return carried && row.ID == r.ID }) {
			if covers(row) {
				reaches = append(reaches, ledger.Name(row.Stage))
			} else {
				reaches = append(reaches, string(row.Status))
			}
		}
		if reaches == nil {
			reaches = []string{string(schemas.Gap)}
		}
		return []string{state.ID, state.Statement, r.ID, say.Join(reaches, ", ")}
	})
	return []schemas.Section{{Title: "End states", Blocks: []schemas.Block{{Table: table}}}}
}
