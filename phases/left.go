package phases

import (
	"context"

	"okstra/internal/run"
)

// Left says what a run with no lead has left: the workers that still run, and how many panes [Engine.Reclaim] would close.
func (e *Engine) Left(ctx context.Context, ref run.Ref) (workers []string, idlePanes int, err error) {
	err = e.holding(ref, func(r heldRun) error {
		workers, idlePanes = r.bareSupervisor().Left(ctx)
		return nil
	})
	return workers, idlePanes, err
}
