package host

import (
	"context"
	"path/filepath"
	"slices"

	"okstra/dispatch"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases"
	"okstra/schemas"
)

// TakeOver pauses a writer, and returns the command that puts the operator in its place. That has to be run at once, in a terminal.
func (h *Host) TakeOver(ctx context.Context, ref run.Ref, worker string) ([]string, error) {
	return TakeOver(ctx, h.Engine, ref, worker)
}

// TakeOver is [Host.TakeOver] for a process that leads nothing.
func TakeOver(ctx context.Context, engine *phases.Engine, ref run.Ref, worker string) ([]string, error) {
	if err := engine.Send(ctx, ref, run.Command{Verb: run.TakeOver, Worker: worker}); err != nil {
		return nil, err
	}
	for s, err := range engine.Store.Follow(ctx, ref) {
		switch d, _ := s.Latest(worker); {
		case err != nil:
			return nil, err
		case s.Status == schemas.Running && d.Occasion == run.ByHand && d.Running():
			return dispatch.Handed(ctx, s.Owner, dispatch.Job{Name: d.Name, Home: filepath.Join(engine.Store.Dir(ref).Workers(), d.Name)})
		case s.Status != schemas.Running || !d.TakeOver || d.Status == schemas.DispatchCompleted:
			return nil, say.Errorf("%s ended before you could take over", worker)
		}
	}
	return nil, ctx.Err()
}

// Note gives a run a note, and returns how it got to each worker that it is for and that was running.
func Note(ctx context.Context, engine *phases.Engine, ref run.Ref, note run.Command) (map[string]run.Delivery, error) {
	before, err := engine.Store.Load(ref)
	if err == nil {
		err = engine.Send(ctx, ref, note)
	}
	if err != nil {
		return nil, err
	}
	running := slices.DeleteFunc(slices.Clone(before.Dispatches), func(d run.Dispatch) bool {
		return !d.Running() || d.Worker == run.LeadID || d.Occasion == run.ByHand || note.Worker != "" && d.Worker != note.Worker
	})
	deliveries := map[string]run.Delivery{}
	for s, err := range engine.Store.Follow(ctx, ref) {
		for _, then := range running {
			switch d, _ := s.Dispatch(then.Name); {
			case d.Notes > len(before.Notes):
				deliveries[d.Worker] = d.Delivery
			case d.Failure == schemas.FailurePaused && !d.TakeOver:
				deliveries[d.Worker] = run.ByContinuing
			case !d.Running() || s.Status != schemas.Running:
				deliveries[d.Worker] = run.Later
			}
		}
		if err != nil || len(deliveries) == len(running) {
			return deliveries, err
		}
	}
	return deliveries, ctx.Err()
}
