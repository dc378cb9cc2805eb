// Package optionselection is the task type that compares directions for the operator to pick from.
//
// Each candidate is a finding, whose claim is that it is feasible. So the usual
// vote merges the candidates, and gives each a verdict from every worker.
package optionselection

import (
	"context"
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/earlier"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

const pickKey = "pick"

var termsStep = run.Step[terms]{Key: "terms"}

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() lead.TaskType {
	return lead.TaskType{
		Profile: lead.MustProfile(profile), Conduct: conduct, Conclude: conclude, Steps: []run.AnyStep{termsStep, earlier.Selection},
		Answers: []func() *schemas.Schema{schemas.For[schemas.Proposals], schemas.For[schemas.Draft[schemas.Comparison]]},
		Spared:  func(_, votes int) int { return min(votes, 1) }, // the writer, once a vote has left one direction
	}
}

// The terms are what every candidate is held against.
type terms struct {
	Requirements []schemas.StatedRequirement `json:"requirements"`
	Named        string                      `json:"namedDirection,omitempty"`
}

func termsOf(l *lead.Lead) terms {
	t := terms{Requirements: earlier.Requirements(l.History), Named: l.Option(earlier.DirectionOption)}
	if len(t.Requirements) == 0 {
		t.Requirements = []schemas.StatedRequirement{{ID: "R-001", Statement: "All that the brief asks for is done.", Source: "the brief"}}
	}
	return t
}

// forVoters turns the common vote on findings into one on feasibility.
func (t terms) forVoters() prompts.Attachment {
	lines := []string{"Each item is a candidate direction. Its claim is that it can be built in this code, and then meets all of these:"}
	for _, r := range t.Requirements {
		lines = append(lines, r.ID+": "+r.Statement)
	}
	lines = append(lines, "Liking another one better does not make that claim false. Two candidates are the same if they use the same mechanism in the same place.")
	return prompts.Attachment{Title: "What the items claim", Text: strings.Join(lines, "\n")}
}

func conduct(ctx context.Context, l *lead.Lead) error {
	if _, err := l.Snapshot(ctx); err != nil {
		return err
	}
	t, err := lead.Do(l, termsStep, func() (terms, error) { return termsOf(l), nil })
	if err != nil {
		return err
	}
	investigate := lead.Investigate[schemas.Analysis]
	if l.State().Lean {
		investigate = lead.Investigate[schemas.Proposals]
	}
	if err := investigate(ctx, l, lead.Assignment{Data: t}, schemas.VoteTerms{Subject: schemas.SubjectProposals}, t.forVoters()); err != nil {
		return err
	}
	check := func(draft schemas.Draft[schemas.Comparison]) []string {
		return t.faults(l.State().Findings, draft.Body)
	}
	draft, err := lead.Write(ctx, l, lead.Writing[schemas.Comparison]{Material: t, Check: check, Assembled: t.assembled(l.State())})
	if err != nil || draft == nil {
		return err
	}
	directions := valid(t.rank(l.State().Findings, draft.Body))
	if _, settled := t.settled(l.State(), directions); settled || len(directions) == 0 {
		return nil
	}
	question := t.pick(directions)
	question.Detail = say.Join(owedVotes(l.State(), directions), "\n")
	_, err = l.Ask(ctx, question, questions.Leave)
	return err
}

// assembled returns the report of a vote that has left nothing to compare, or nil. To be upheld is to meet every requirement.
func (t terms) assembled(s run.State) *schemas.Draft[schemas.Comparison] {
	standing := list.Where(s.Findings, func(f schemas.Finding) bool { return !f.Rejected() })
	untested := slices.ContainsFunc(lead.Answers[schemas.Proposals](s, lead.AnalyseKey), func(a lead.Answer[schemas.Proposals]) bool {
		return slices.ContainsFunc(a.Value.Untested, func(fact string) bool { return !nothing().MatchString(fact) })
	})
	if len(standing) != 1 || !standing[0].Upheld() || untested || t.Named != "" {
		return nil
	}
	only := schemas.Assessment{Finding: standing[0].ID, Covers: list.Map(t.Requirements, func(r schemas.StatedRequirement) string { return r.ID })}
	return &schemas.Draft[schemas.Comparison]{
		Summary: say.F("The vote left one direction, so nothing was compared: %s", standing[0].Title),
		Body:    schemas.Comparison{Candidates: []schemas.Assessment{only}},
	}
}

// settled returns the upheld direction that needs no pick: the one that the operator named beforehand or, in a lean run, the only one.
func (t terms) settled(s run.State, valid []schemas.Direction) (schemas.Direction, bool) {
	only := s.Lean && t.Named == "" && len(valid) == 1
	return list.Find(valid, func(d schemas.Direction) bool { return (only || t.Named != "" && d.Named) && upheld(d) })
}

func option(d schemas.Direction) schemas.Choice {
	return schemas.Choice{ID: d.ID, Label: say.F("%s %s", d.ID, d.Title)}
}

// pick is the operator's choice. It also settles a candidate that the vote left undecided.
func (t terms) pick(valid []schemas.Direction) schemas.Clarification {
	best := valid[0]
	c := schemas.Clarification{
		Key: pickKey, Scope: schemas.ScopeReport, Form: schemas.FormOne, Compare: sideBySide(valid), Flag: earlier.DirectionOption,
		Question: schemas.Question{
			Statement: "Which direction should be planned?", Blocks: schemas.BlocksNextPhase,
			Checked:     "Each of these meets every requirement, and the vote did not reject it.",
			Recommended: option(best).Label, Why: say.F("It ranks first, with %d of 100. %s", best.Score, best.Benefit),
		},
	}
	if t.Named != "" {
		c.Statement = say.F("The workers did not validate the direction that you named. %s", c.Statement)
	}
	return c.Offering(list.Map(valid, option)...)
}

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
	chosen, picked := t.settled(s, offered)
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
		score, standing := "-", "can be picked"
		if scored(d) {
			score = fmt.Sprint(d.Score)
		}
		if d.ID == selection.Picked {
			standing = "picked"
		} else if len(d.Flaws) > 0 {
			standing = say.Join(d.Flaws, "; ")
		}
		return []string{say.F("%s (%s)", option(d).Label, d.Finding), score, votes(d), standing}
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

func scored(d schemas.Direction) bool { return d.Scores != schemas.Scores{} }

func sideBySide(directions []schemas.Direction) *schemas.Table {
	if !slices.ContainsFunc(directions, scored) {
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
