package supervisor

import (
	"context"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/schemas"
)

// Abandon ends the workers of a run that has turned out to be blocked, so that no more is paid for answers that nobody will read.
func (v *Supervisor) Abandon(ctx context.Context) error {
	running := list.Where(v.journal.State().Dispatches, func(d run.Dispatch) bool { return d.Running() && d.Worker != run.LeadID })
	for _, d := range running {
		_ = v.dispatcher.Stop(v.job(d.DispatchStarted)) // it may have just ended
	}
	var events []run.Event
	for _, d := range running {
		reported, err := v.dispatcher.Wait(ctx, v.job(d.DispatchStarted))
		if err != nil {
			return err
		}
		reported.Failure, reported.Reason = schemas.FailureStopped, "it was stopped with the run"
		events = append(events, run.DispatchEnded{Dispatch: d.Name, Result: v.result(d.DispatchStarted, reported)})
	}
	return v.journal.Record(events...)
}
