package lead

import (
	"slices"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/schemas"
)

// The options of the question that [Refer] words.
var (
	findingHolds = schemas.Choice{ID: run.HoldsOption, Label: "It holds"}
	findingFails = schemas.Choice{ID: run.FailsOption, Label: "It does not hold"}
)

// Refer words the question that leaves f, which the vote did not settle, to the operator. Stake says what follows if it holds.
func Refer(s run.State, f schemas.Finding, stake string) schemas.Clarification {
	left := say.F("The vote left %s open: %q.", f.ID, f.Title)
	if f.Class == schemas.Contested || f.Class == schemas.Unverified {
		left = say.F("The vote left %s %s: %q.", f.ID, f.Class, f.Title)
	}
	c := schemas.Clarification{
		Key: run.FindingKey(f.ID), Scope: schemas.ScopeReport, Form: schemas.FormOne, Detail: report.Dispute(f),
		Question: schemas.Question{
			Statement: say.Join([]string{left, whyUnsettled(f), stake, "Does it hold?"}, " "),
			Blocks:    schemas.BlocksNextPhase,
		},
	}
	if s.CheckWaiver(f.ID) == nil {
		c.Checked = say.F("To go on in spite of it, waive it: %s", run.WaiveCommand(s.Task, f.ID))
	}
	return c.Offering(findingHolds, findingFails)
}

func whyUnsettled(f schemas.Finding) string {
	switch {
	case f.Ruling == schemas.RulingUncited && f.Class == schemas.Unverified:
		return "No other worker has judged it, and okstra cannot find the code that it quotes."
	case f.Ruling == schemas.RulingUncited:
		return "It was not voted down, but okstra cannot find the code that it quotes."
	case f.Ruling == schemas.RulingCheckPassed:
		return "Its author stands by it, although its own check did not show it."
	case f.Class == schemas.Unverified:
		return "No other worker has judged it."
	case f.Class == schemas.Contested:
		return "The workers disagree on whether that is true."
	case f.Relevance == schemas.NotFromThisChange:
		return "It is true, but the workers are split on whether this change brought it."
	case f.Relevance == schemas.NotTheCause:
		return "It is true, but the workers are split on whether it is the cause."
	default:
		return "It is true, but the workers are split on whether it is more than minor."
	}
}

// Holds reports whether a gate may rest on f: it is true and it counts, by the vote or by the operator after [Refer].
// Settled is false while neither has said.
func Holds(s run.State, f schemas.Finding) (holds, settled bool) {
	switch {
	case f.Rejected(), f.Weight == schemas.WeightNone:
		return false, true
	case f.Upheld() && f.Weight != schemas.WeightSplit:
		return true, true
	}
	c, asked := s.Asked(run.FindingKey(f.ID))
	return asked && c.Took(findingHolds), asked && (c.Took(findingHolds) || c.Took(findingFails))
}

// waive records a waiver. Nobody is asked about undecided findings while another blocks, so waiving the last that does brings them up.
func (r Held) waive(c run.Command) error {
	s := r.journal.State()
	waived, _ := s.Finding(c.Question) // Check has let it through
	others := slices.DeleteFunc(slices.Clone(s.Findings), func(f schemas.Finding) bool {
		return f.ID == waived.ID || s.CheckWaiver(f.ID) != nil
	})
	blocked := slices.ContainsFunc(others, func(f schemas.Finding) bool {
		holds, _ := Holds(s, f)
		return holds
	})
	for _, f := range others {
		if _, settled := Holds(s, f); !settled && !blocked {
			if _, err := r.journal.Raise(Refer(s, f, "If it holds, it blocks the change.")); err != nil {
				return err
			}
		}
	}
	return r.takeIn(run.FindingWaived{Waiver: schemas.Waiver{Finding: waived.ID, Reason: c.Text, By: OperatorName(), At: time.Now()}})
}
