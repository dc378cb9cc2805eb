package supervisor

import (
	"context"
	"strings"

	"okstra/dispatch"
	"okstra/dispatch/provider"
	"okstra/internal/run"
	"okstra/internal/sys/panics"
	"okstra/prompts"
	"okstra/schemas"
)

// tell passes a running dispatch its new notes, and journals how. The batch goes on meanwhile.
func (b *batch) tell(ctx context.Context, s run.State, d run.Dispatch) {
	notes := s.Unpassed(d)
	note := dispatch.Note{Message: prompts.Steering(notes), Shown: strings.Join(notes, "\n")}
	panics.Go(&b.watchers, b.fail, func() {
		passed := run.NotePassed{Dispatch: d.Name, Notes: len(s.Notes), Delivery: b.dispatcher.Tell(ctx, b.job(d.DispatchStarted), note)}
		if ctx.Err() != nil {
			return // the batch is over, or the next lead tries again
		}
		if err := b.journal.Record(passed); err != nil {
			b.fail(err)
		}
	})
}

// steered settles a result that the next dispatch may go on from, and tells the operator of a stall or of their own part in the work.
func (b *batch) steered(name string, result *run.Result) error {
	s := b.journal.State()
	d, _ := s.Dispatch(name)
	if d.Stop && result.Failure == schemas.FailurePaused {
		result.Failure = schemas.FailureStopped
	}
	attempts := s.Attempts(d.Batch, d.Worker)
	attempts[len(attempts)-1].Result = *result
	goesOn := occasion(attempts)
	if worker, _ := s.Worker(d.Worker); goesOn != "" && result.Conversation != nil && (provider.Spec{Name: worker.Provider}).CountsWholeConversation() {
		result.Usage.Unpriced = false
	}
	switch {
	case goesOn == run.AfterStall && !d.Stop:
		return b.journal.Notice("%s printed nothing and did no work for %s in the %s step, so it is tried once more.", d.Worker, b.stall(), d.Step)
	case goesOn == run.AfterHand && result.Failure != schemas.FailureNotRun:
		return b.journal.Notice("You took over from %s for a while. What you changed is checked as a part of its work.", d.Worker)
	default:
		return nil
	}
}
