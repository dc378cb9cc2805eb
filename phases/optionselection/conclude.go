package optionselection

import (
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

func conclude(s run.State) run.Outcome {
	o, comparison, drafted := lead.Drafted[schemas.Comparison](s)
	if !drafted {
		return o
	}
	t, err := termsStep.Result(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	selection := schemas.Selection{Directions: t.rank(s.Findings, comparison), Facts: comparison.Facts}
	offered := valid(selection.Directions)
	chosen, picked := t.validated(offered)
	question, asked := s.Asked(pickKey)
	if i := slices.IndexFunc(offered, func(d schemas.Direction) bool { return question.Took(option(d)) }); asked && i >= 0 {
		chosen, picked = offered[i], true
	}
	undecided := slices.ContainsFunc(s.Clarifications, func(c schemas.Clarification) bool { return c.Blocking() && c.Kind == schemas.KindDecision })
	switch {
	case picked:
		selection.Picked = chosen.ID
		o.Verdict, o.Next = "direction-picked", lead.Ready(route.Planning, say.F("The direction is %s", option(chosen).Label))
	case len(offered) > 0:
		o.Verdict, o.Status = "awaiting-pick", schemas.AwaitingInput
		o.Next = schemas.Next{Phase: route.Planning, Status: schemas.NextPending, Rationale: "Only your pick leads on to planning."}
	case len(selection.Facts) > 0 && !undecided:
		o.Verdict, o.Next = "no-valid-candidate", lead.Ready(route.TechnicalVerification, "No candidate is valid yet, and experiments can settle what is open.")
	default:
		o.Verdict, o.Status = "no-valid-candidate", schemas.Blocked
		o.Next = schemas.Next{Phase: s.Type, Status: schemas.NextBlocked, Rationale: say.F(
			"No candidate is valid. Answer what is open or change the brief, then: okstra run %s --task %s\n"+
				"Or name a direction yourself: okstra run %s --task %[2]s --direction 'how to do it'", s.Type, s.Task, route.Planning)}
	}
	o.Body, o.Sections = lead.JSON(selection), sections(s, selection)
	return o
}

func sections(s run.State, selection schemas.Selection) []schemas.Section {
	ranking := schemas.NewTable([]string{"Direction", "Score", "Feasible", "Standing"}, selection.Directions, func(d schemas.Direction) []string {
		standing := "can be picked"
		if d.ID == selection.Picked {
			standing = "picked"
		} else if len(d.Flaws) > 0 {
			standing = say.Join(d.Flaws, "; ")
		}
		return []string{say.F("%s (%s)", option(d).Label, d.Finding), fmt.Sprint(d.Score), votes(d), standing}
	})
	facts := schemas.NewTable([]string{"Fact", "How to test it"}, selection.Facts, func(f schemas.OpenFact) []string {
		return []string{f.Statement, f.Test}
	})
	return []schemas.Section{{Title: "Directions", Blocks: []schemas.Block{
		{Table: ranking},
		{Caption: "Candidates that lack only a vote", Items: owedVotes(s, selection.Directions)},
		{Caption: "Trade-offs", Table: sideBySide(valid(selection.Directions))},
		{Caption: "Open facts", Table: facts},
	}}}
}

func votes(d schemas.Direction) string {
	return say.F("%s, %s", say.F("%d of %d", d.Feasible, d.Feasible+d.Infeasible), d.Class)
}

func sideBySide(directions []schemas.Direction) *schemas.Table {
	if len(directions) == 0 {
		return nil
	}
	row := func(label string, cell func(schemas.Direction) string) []string {
		return append([]string{label}, list.Map(directions, cell)...)
	}
	table := &schemas.Table{Head: row("", func(d schemas.Direction) string { return d.ID }), Rows: [][]string{
		row("Direction", func(d schemas.Direction) string { return d.Title }),
		row("Benefit", func(d schemas.Direction) string { return d.Benefit }),
		row("Cost", func(d schemas.Direction) string { return d.Cost }),
		row("Feasible", votes),
		row("Score", func(d schemas.Direction) string { return fmt.Sprintf("%d/100", d.Score) }),
	}}
	for _, criterion := range criteria {
		table.Rows = append(table.Rows, row(criterion.name, func(d schemas.Direction) string { return fmt.Sprintf("%d/%d", criterion.of(d.Scores), bestScore) }))
	}
	return table
}
