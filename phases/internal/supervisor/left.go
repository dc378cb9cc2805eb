package supervisor

import (
	"context"

	"okstra/dispatch"
)

// Left returns the workers that still run, and counts the open panes of those that have ended.
func (v *Supervisor) Left(ctx context.Context) (workers []string, idlePanes int) {
	for _, d := range v.journal.State().Dispatches {
		if d.Running() && dispatch.Probe(v.job(d.DispatchStarted)) == dispatch.Running {
			workers = append(workers, d.Worker)
		}
	}
	return workers, len(v.dispatcher.Open(ctx, v.idlePanes()))
}
