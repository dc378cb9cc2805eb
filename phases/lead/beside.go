package lead

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"okstra/internal/run"
	"okstra/internal/sys/panics"
	"okstra/schemas"
)

// Beside does work, which has workers, while try finds out whether the run can come to anything. It returns when both have ended.
// If try blocks the run, the workers are stopped. If it only needs the operator, they finish, and a resume finds their answers.
func Beside(ctx context.Context, l *Lead, try, work func(context.Context) error) error {
	both, end := context.WithCancelCause(ctx)
	defer end(nil)
	var trying sync.WaitGroup
	var tried error
	trying.Go(func() {
		tried = panics.Call(func() error { return try(both) })
		if refusal, _ := errors.AsType[run.Refusal](tried); tried != nil && refusal.Status != schemas.AwaitingInput {
			end(tried)
		}
	})
	if err := panics.Call(func() error { return work(both) }); err != nil {
		end(err)
	}
	trying.Wait()
	err := cmp.Or(context.Cause(both), tried)
	if refusal, _ := errors.AsType[run.Refusal](err); refusal.Status == schemas.Blocked {
		return cmp.Or(l.supervisor.Abandon(ctx), err)
	}
	return err
}
