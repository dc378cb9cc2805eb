package finalverification

import (
	"context"
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

// The options of the question about a condition.
var (
	conditionMet  = schemas.Choice{ID: "yes", Label: "yes: it is met"}
	conditionOpen = schemas.Choice{ID: "no", Label: "no: not yet"}
)

func conditionKey(index int) string { return fmt.Sprintf("condition/%d", index+1) }

// askAboutConditions asks after each one that blocks. It may be nothing that code can meet, and then only the operator knows.
func askAboutConditions(ctx context.Context, l *lead.Lead, conditions []schemas.ReleaseCondition) error {
	for i, c := range conditions {
		if !c.BlocksRelease {
			continue
		}
		_, err := l.Ask(ctx, schemas.Clarification{Key: conditionKey(i), Scope: schemas.ScopeReport, Form: schemas.FormOne, Question: schemas.Question{
			Kind: schemas.KindDataPoint, Statement: say.F("The release waits for this: %q. Is it met?", c.Statement),
		}}.Offering(conditionMet, conditionOpen), questions.Leave)
		if err != nil {
			return err
		}
	}
	return nil
}

// withAnswers returns the conditions, of which those that the operator says are met no longer block.
func withAnswers(s run.State, conditions []schemas.ReleaseCondition) []schemas.ReleaseCondition {
	conditions = slices.Clone(conditions)
	for i, c := range conditions {
		if question, _ := s.Asked(conditionKey(i)); question.Took(conditionMet) {
			conditions[i] = schemas.ReleaseCondition{Statement: say.F("%s (met, by the answer to %s)", c.Statement, question.ID)}
		}
	}
	return conditions
}

// howToMeet says how to answer for each condition whose question is open.
func howToMeet(s run.State, conditions []schemas.ReleaseCondition) (advice string) {
	for i, c := range conditions {
		question, asked := s.Asked(conditionKey(i))
		if !asked && c.BlocksRelease {
			return say.F("\nOr, to be asked whether the conditions are met: okstra recheck %s", s.Task)
		}
		if asked && question.Status == schemas.Open {
			advice = say.F("%s\nOr, once condition %d is met: okstra answer %s %s yes", advice, i+1, s.Task, question.ID)
		}
	}
	return advice
}
