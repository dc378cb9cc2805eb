package lead

import (
	"context"
	"slices"

	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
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
	list, unasked := briefQuestions(l.taskType, b, l.Store.Glossary())
	if len(unasked) > 0 {
		if err := l.Notice("Rows of the brief that this task type does not ask about: %d. The first: %s", len(unasked), unasked[0]); err != nil {
			return err
		}
	}
	var awaited []string
	for _, c := range list {
		known := l.State().Clarifications
		if i := slices.IndexFunc(known, func(other schemas.Clarification) bool { return other.Key == c.Key }); i >= 0 {
			c = known[i]
		} else if c, err = l.Ask(ctx, c, questions.Leave); err != nil {
			return err
		}
		if b.Confirmations == brief.Pending && c.Blocking() {
			awaited = append(awaited, c.ID)
		}
	}
	return l.asker.Insist(ctx, awaited...)
}

// briefQuestions returns those that block first. A fix or a review asks only what it must, and leaves the other rows unasked.
func briefQuestions(t TaskType, b brief.Brief, glossary string) (list []schemas.Clarification, unasked []brief.Row) {
	blocks := schemas.BlocksNextPhase
	if slices.Contains(t.Phases, run.PhasePlanVote) {
		blocks = schemas.BlocksApproval
	}
	var optional []schemas.Clarification
	for _, q := range b.Questions(glossary) {
		c := rowQuestion(q)
		switch {
		case q.Blocks:
			c.Blocks = blocks
			list = append(list, c)
		case q.Prefix != brief.Terminology && (t.Name == route.Fix || t.Name == route.Review || t.Name == route.Ship):
			unasked = append(unasked, q.Row)
		default:
			optional = append(optional, c)
		}
	}
	if b.Confirmations == brief.Pending && len(list) == 0 {
		const unconfirmed = "The brief says that the reporter has yet to confirm it. What did the reporter say?"
		c := rowQuestion(brief.Question{Row: brief.Row{Words: unconfirmed}})
		c.Blocks = blocks
		list = append(list, c)
	}
	return append(list, optional...), unasked
}

// rowQuestion offers no option for asking the reporter, since picking that would open a gate with nothing confirmed.
func rowQuestion(q brief.Question) schemas.Clarification {
	c := schemas.Clarification{Key: "brief/" + text.Digest(q.Words), FromBrief: true, Prefix: string(q.Prefix), Question: schemas.Question{
		Kind: schemas.KindDecision, Statement: q.Words, Blocks: schemas.BlocksNothing,
		Checked:     "The brief leaves this for the reporter to confirm.",
		Recommended: "Ask the reporter, and give their reply as your answer.", Why: "Only they know what they meant.",
	}}
	switch q.Prefix {
	case brief.General:
		c.Prefix, c.Checked, c.Recommended, c.Why = "", "The brief lists this as an open question.", "", ""
	case brief.Terminology:
		c.Checked = "The brief lists this as a matter of terminology."
	case brief.TerminologyMapping:
		c.Checked = "The glossary does not have the term that this row maps to."
	default:
	}
	if q.Term != "" {
		c.Options, c.Recommended, c.Why = []string{q.Term}, q.Term, "That is the glossary's word."
	}
	return c
}
