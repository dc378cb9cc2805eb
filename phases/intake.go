package phases

import (
	"context"
	"slices"

	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

// intake turns what the brief leaves open into clarifications. While the
// reporter's confirmations are pending, it lets no worker start.
func intake(ctx context.Context, l *Lead) error {
	b, err := brief.Parse(l.State().Brief)
	if err != nil {
		return err
	}
	if err := l.journal.Once("intake", run.IntakeDone{}); err != nil {
		return err
	}
	var awaited []string
	for _, question := range briefQuestions(l.taskType, b) {
		key := "brief/" + text.Digest(question.Statement)
		known := l.State().Clarifications
		i := slices.IndexFunc(known, func(c schemas.Clarification) bool { return c.Key == key })
		var c schemas.Clarification
		if i >= 0 {
			c = known[i]
		} else if c, err = l.Raise(schemas.Clarification{Key: key, Question: question}); err != nil {
			return err
		}
		if b.Confirmations == brief.Pending && c.Blocking() {
			awaited = append(awaited, c.ID)
		}
	}
	return l.asker.Insist(ctx, awaited...)
}

func briefQuestions(t TaskType, b brief.Brief) []schemas.Question {
	blocks := schemas.BlocksNextPhase
	if slices.Contains(t.Phases, run.PhasePlanVote) {
		blocks = schemas.BlocksApproval
	}
	var unconfirmed []string
	if b.Confirmations != brief.Complete {
		unconfirmed = b.OpenQuestions
	}
	if b.Confirmations == brief.Pending && len(unconfirmed) == 0 {
		unconfirmed = []string{"The brief says that the reporter has yet to confirm it. What did the reporter say?"}
	}
	var questions []schemas.Question
	for _, row := range unconfirmed {
		questions = append(questions, schemas.Question{
			Kind: schemas.KindMaterial, Statement: row, Blocks: blocks, Checked: "The brief leaves this for the reporter to confirm.",
		})
	}
	for _, row := range b.Terminology {
		questions = append(questions, schemas.Question{
			Kind: schemas.KindDecision, Statement: row, Blocks: schemas.BlocksNothing, Checked: "The brief lists this as a matter of terminology.",
		})
	}
	return questions
}
