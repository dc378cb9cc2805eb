// Package host carries out what the operator decides, for the console, the commands and the demo alike.
package host

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases"
)

// A Host keeps the leads of this process going, for the console or for plain mode.
type Host struct {
	Engine   *phases.Engine
	operator run.Operator
	// Settings is the request of the command line. How it wants a run conducted holds for those that follow it.
	Settings run.Request
	// Then returns the run to start by itself after one has ended, or nil.
	Then func(run.State) *run.Request
	// Ended, if set, is told of each run as its lead ends.
	Ended func(run.State)

	// life outlasts the request that starts a lead.
	life    context.Context
	release context.CancelCauseFunc
	chained chan run.Ref
	running sync.WaitGroup

	mu     sync.Mutex
	leads  map[run.Ref]*phases.Lead
	last   run.State
	faults []error
}

// New returns a host whose leads end with ctx.
func New(ctx context.Context, engine *phases.Engine, operator run.Operator) *Host {
	h := &Host{Engine: engine, operator: operator, Then: askedFor, chained: make(chan run.Ref, 1), leads: map[run.Ref]*phases.Lead{}}
	h.life, h.release = context.WithCancelCause(ctx)
	return h
}

func askedFor(s run.State) *run.Request {
	if !s.Finished {
		return nil
	}
	return s.Outcome.Then
}

func (h *Host) Profiles() []run.Profile {
	profiles := make([]run.Profile, len(h.Engine.Types))
	for i, t := range h.Engine.Types {
		profiles[i] = t.Profile
	}
	return profiles
}

func (h *Host) Providers() []string {
	cfg, _ := h.Engine.Config() // Preview says what is wrong with a config
	return phases.Providers(cfg)
}

func (h *Host) Preview(ctx context.Context, request run.Request) (run.Preview, error) {
	return h.Engine.Preview(ctx, h.withSettings(request))
}

func (h *Host) Start(ctx context.Context, request run.Request) (run.Ref, error) {
	lead, err := h.Engine.Start(ctx, h.withSettings(request), h.operator)
	if err != nil {
		return run.Ref{}, err
	}
	return h.keep(lead), nil
}

func (h *Host) withSettings(r run.Request) run.Request {
	s := h.Settings
	r.Backend, r.Teardown, r.Budget = cmp.Or(r.Backend, s.Backend), cmp.Or(r.Teardown, s.Teardown), cmp.Or(r.Budget, s.Budget)
	r.Timeout, r.Patience = cmp.Or(r.Timeout, s.Timeout), cmp.Or(r.Patience, s.Patience)
	return r
}

func (h *Host) Resume(ctx context.Context, ref run.Ref) error {
	lead, err := h.Engine.Resume(ctx, ref, h.operator)
	if err == nil {
		h.keep(lead)
	}
	return err
}

func (h *Host) Trust(digest string) error { return config.Trust(h.Engine.Store.Root(), digest) }

func (h *Host) Send(ctx context.Context, ref run.Ref, command run.Command) error {
	h.mu.Lock()
	lead := h.leads[ref]
	h.mu.Unlock()
	if lead != nil {
		if err := lead.Send(ctx, command); !errors.Is(err, store.ErrNoLead) {
			return err
		}
	}
	return h.Engine.Send(ctx, ref, command)
}

func (h *Host) Hosted() []run.Ref {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(h.leads)), func(ref run.Ref) bool { return h.leads[ref].State().Finished })
}

func (h *Host) Chained() <-chan run.Ref { return h.chained }

// keep runs a lead in the background, and then whatever is to follow it.
func (h *Host) keep(lead *phases.Lead) run.Ref {
	ref := lead.State().Ref
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leads[ref] = lead
	h.running.Go(func() {
		state, err := lead.Run(h.life)
		if h.Ended != nil {
			h.Ended(state)
		}
		h.mu.Lock()
		if h.last = state; h.leads[ref] == lead {
			delete(h.leads, ref)
		}
		h.mu.Unlock()
		if err != nil {
			h.fault(Failure{err})
		} else if request := h.Then(state); request != nil && h.life.Err() == nil {
			h.chain(*request)
		}
	})
	return ref
}

func (h *Host) chain(request run.Request) {
	ref, err := h.Start(h.life, request)
	if err != nil {
		h.fault(err)
		return
	}
	// Only the newest matters, and in plain mode nobody listens.
	for {
		select {
		case h.chained <- ref:
			return
		default:
		}
		select {
		case <-h.chained:
		default:
		}
	}
}

func (h *Host) fault(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = append(h.faults, err)
}

// Release ends every lead. The cause says what becomes of the workers.
func (h *Host) Release(cause error) { h.release(cause) }

// Wait returns once every lead has ended, with the state of the last to do so.
func (h *Host) Wait() (run.State, error) {
	h.running.Wait()
	return h.last, errors.Join(h.faults...)
}

// A Failure is an error that is not the fault of the command line or the config.
type Failure struct{ Err error }

func (f Failure) Error() string { return f.Err.Error() }
func (f Failure) Unwrap() error { return f.Err }
