package host

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/phases"
	"okstra/schemas"
)

// Serve is the other side of [Host.Detach]. It returns when the lead has nothing left to do, or only a person to wait for.
// Prepare gets the host and its order before anything is done.
func Serve(ctx context.Context, build string, in io.Reader, out io.Writer, prepare func(*Host, Order)) error {
	var e envelope
	if err := json.NewDecoder(in).Decode(&e); err != nil {
		return fmt.Errorf("only okstra itself starts a detached lead: %w", err)
	}
	engine := engineOf(e.Root, e.Dir, build)
	ctx = proc.WithLineage(ctx, e.Beside)
	h := New(ctx, engine, nil)
	h.Operator, h.Settings, h.Attended, h.Demo, h.detached = absentOperator{h}, e.Settings, e.Attended, e.Demo, true
	if e.Start != nil {
		e.Start.Spent = e.Spent
	}
	prepare(h, e.Order)
	if h.Rested != nil {
		defer h.Rested()
	}

	ref, err := h.obey(ctx, e.Order)
	r := reply{Run: ref}
	if err != nil {
		r.Untrusted, _ = errors.AsType[*config.Untrusted](err)
		if held, ok := errors.AsType[store.HeldError](err); ok {
			r.Held = &held
		}
		r.Fault = faultOf(err)
	}
	task := cmp.Or(ref.Task, e.GoOn)
	if task != "" {
		if release, err := engine.Store.LeadLock(task).Share(ctx); err == nil { // without it, `team await` returns between two runs
			defer release()
		}
	}
	_ = json.NewEncoder(out).Encode(r) // whoever gave the order may have gone, and finds the run in the list
	if _, err = h.Wait(); err != nil {
		return engine.Store.NoteStop(task, faultOf(err))
	}
	return nil
}

func (h *Host) obey(ctx context.Context, o Order) (run.Ref, error) {
	switch {
	case o.Start != nil:
		return h.Start(ctx, *o.Start)
	case o.Resume != nil:
		h.named = *o.Resume
		return *o.Resume, h.Resume(ctx, *o.Resume)
	case o.Wake != nil:
		return *o.Wake, h.wake(ctx, *o.Wake, o.Command)
	case o.Auto != "":
		return h.Auto(ctx, o.Auto)
	case o.Follow != "":
		return run.Ref{}, h.beginFollowing(o.Follow)
	default:
		h.running.Go(func() { h.goOn(o.GoOn, o.Command.Verb == run.Answer) })
		return run.Ref{}, nil
	}
}

// wake leads a parked run again, as the lead that parked it did. If another has got there first, that one gets the command.
func (h *Host) wake(ctx context.Context, ref run.Ref, command run.Command) error {
	for {
		if err := h.Engine.Send(ctx, ref, command); !errors.Is(err, run.ErrParked) {
			return err
		}
		lead, parked, err := h.Engine.Wake(ctx, ref, command, h.Operator)
		if err == nil {
			h.Settings, h.Attended = lead.State().Request.Settings(), parked.Attended
			h.keep(lead)
		}
		if !errors.Is(err, phases.ErrAwake) {
			return err
		}
	}
}

// faultOf also keeps what is no fault of the command line from passing for one.
func faultOf(err error) *run.Fault {
	fault := run.FaultOf(err)
	_, failed := errors.AsType[Failure](err)
	_, unreadable := errors.AsType[store.UnreadableError](err)
	if fault.Status == "" && (failed || unreadable || disk.Full(err)) {
		fault.Status = schemas.Blocked
	}
	return fault
}

// An absentOperator answers in its own time, from any console or with `okstra answer`.
type absentOperator struct{ host *Host }

func (absentOperator) Witness(_, _ run.State) {}

func (o absentOperator) Decide(_ run.State, need run.Need) run.Command {
	if need.Kind == run.NeedTeardown && !o.host.Attended {
		return run.Command{Verb: run.Clean}
	}
	return run.Command{}
}
