package runner

import (
	"context"
	"slices"
	"sync"

	"okstra/internal/sys/panics"
)

// An Ahead runs commands before the workflow gets to them, so that its steps, which stay in one line, find the results waiting.
// Such work decides nothing: no failure of it is explained, and an error is dropped, to be met again by the step.
type Ahead struct {
	ctx   context.Context //nolint:containedctx // it is the lifetime of the work
	stop  context.CancelFunc
	group sync.WaitGroup
}

type aheadKey struct{}

// NewAhead returns one that the caller must stop.
func NewAhead(ctx context.Context) *Ahead {
	a := &Ahead{}
	a.ctx, a.stop = context.WithCancel(context.WithValue(ctx, aheadKey{}, true))
	return a
}

// IsAhead reports whether ctx is that of work which [Ahead.Go] has started.
func IsAhead(ctx context.Context) bool { return ctx.Value(aheadKey{}) != nil }

// Go starts work, which must journal nothing but its commands.
func (a *Ahead) Go(work func(context.Context) error) {
	panics.Go(&a.group, func(error) {}, func() { _ = work(a.ctx) })
}

// Run starts the commands of one tree, each as soon as those of its After have ended.
func (a *Ahead) Run(r *Runner, commands ...Command) {
	ended := make([]chan struct{}, len(commands))
	for i, c := range commands {
		ended[i] = make(chan struct{})
		a.Go(func(ctx context.Context) error {
			defer close(ended[i])
			for j, before := range commands[:i] {
				if slices.Contains(c.After, before.Line) {
					<-ended[j]
				}
			}
			_, err := r.Run(ctx, c)
			return err
		})
	}
}

// Wait returns when all the work has ended.
func (a *Ahead) Wait() { a.group.Wait() }

// Stop starts nothing more. A command that is under way runs on, for whoever asks for it, until [Runner.Close].
func (a *Ahead) Stop() {
	a.stop()
	a.Wait()
}

// Admit asks now what would be asked before c runs, for a caller that is about to start writers beside it.
func (r *Runner) Admit(ctx context.Context, c Command) error { return r.ask(ctx, request{Command: c}) }

// Drafted says that commit is the same work as draft, which was checked ahead of it, so that they share their build caches.
func (r *Runner) Drafted(commit, draft string) { r.drafts.Store(commit, draft) }
