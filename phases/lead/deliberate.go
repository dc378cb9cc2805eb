package lead

import (
	"context"
	"fmt"

	"okstra/internal/run"
	"okstra/prompts"
	"okstra/schemas"
)

// Deliberate puts the findings of answers on record, and has the analysers vote on them. It is for a run that
// reviews more than once, and has no critic: earlier counts the times that it has done so before.
func Deliberate[T Analysis](ctx context.Context, l *Lead, earlier int, answers []Answer[T], terms schemas.VoteTerms, attachments ...prompts.Attachment) error {
	name := fmt.Sprintf("review-%d", earlier+1)
	if l.State().Has("tally/" + name) {
		return nil
	}
	if err := raise(l, name, answers); err != nil {
		return err
	}
	if err := l.journal.Once("vote/terms", run.VoteOpened{VoteTerms: terms}); err != nil {
		return err
	}
	rounds := l.State().Rounds
	for round := earlier*rounds + 1; round <= (earlier+1)*rounds; round++ {
		if err := (convergence{l, terms, attachments}).round(ctx, round, func() {}); err != nil {
			return err
		}
	}
	return tally(l, "tally/"+name, true)
}
