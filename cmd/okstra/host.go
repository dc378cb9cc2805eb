package main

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

// A host keeps the leads of this process going, for the console or for plain mode.
type host struct {
	engine   *phases.Engine
	operator run.Operator
	// settings is the request of the command line. How it wants a run conducted holds for those that follow it.
	settings run.Request
	// then returns the run to start by itself after one has ended, or nil.
	then func(run.State) *run.Request
	// ended, if set, is told of each run as its lead ends.
	ended func(run.State)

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

func newHost(ctx context.Context, engine *phases.Engine, operator run.Operator) *host {
	h := &host{engine: engine, operator: operator, then: askedFor, chained: make(chan run.Ref, 1), leads: map[run.Ref]*phases.Lead{}}
	h.life, h.release = context.WithCancelCause(ctx)
	return h
}

func askedFor(s run.State) *run.Request {
	if !s.Finished {
		return nil
	}
	return s.Outcome.Then
}

func (h *host) Profiles() []run.Profile {
	profiles := make([]run.Profile, len(h.engine.Types))
	for i, t := range h.engine.Types {
		profiles[i] = t.Profile
	}
	return profiles
}

func (h *host) Providers() []string {
	cfg, _ := h.engine.Config() // Preview says what is wrong with a config
	return phases.Providers(cfg)
}

func (h *host) Preview(ctx context.Context, request run.Request) (run.Preview, error) {
	return h.engine.Preview(ctx, h.withSettings(request))
}

func (h *host) Start(ctx context.Context, request run.Request) (run.Ref, error) {
	lead, err := h.engine.Start(ctx, h.withSettings(request), h.operator)
	if err != nil {
		return run.Ref{}, err
	}
	return h.keep(lead), nil
}

func (h *host) withSettings(r run.Request) run.Request {
	s := h.settings
	r.Backend, r.Teardown, r.Budget = cmp.Or(r.Backend, s.Backend), cmp.Or(r.Teardown, s.Teardown), cmp.Or(r.Budget, s.Budget)
	r.Timeout, r.Patience = cmp.Or(r.Timeout, s.Timeout), cmp.Or(r.Patience, s.Patience)
	return r
}

func (h *host) Resume(ctx context.Context, ref run.Ref) error {
	lead, err := h.engine.Resume(ctx, ref, h.operator)
	if err == nil {
		h.keep(lead)
	}
	return err
}

func (h *host) Trust(digest string) error { return config.Trust(h.engine.Store.Root(), digest) }

func (h *host) Send(ctx context.Context, ref run.Ref, command run.Command) error {
	h.mu.Lock()
	lead := h.leads[ref]
	h.mu.Unlock()
	if lead != nil {
		if err := lead.Send(ctx, command); !errors.Is(err, store.ErrNoLead) {
			return err
		}
	}
	return h.engine.Send(ctx, ref, command)
}

func (h *host) Hosted() []run.Ref {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.DeleteFunc(slices.Collect(maps.Keys(h.leads)), func(ref run.Ref) bool { return h.leads[ref].State().Finished })
}

func (h *host) Chained() <-chan run.Ref { return h.chained }

// keep runs a lead in the background, and then whatever is to follow it.
func (h *host) keep(lead *phases.Lead) run.Ref {
	ref := lead.State().Ref
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leads[ref] = lead
	h.running.Go(func() {
		state, err := lead.Run(h.life)
		if h.ended != nil {
			h.ended(state)
		}
		h.mu.Lock()
		if h.last = state; h.leads[ref] == lead {
			delete(h.leads, ref)
		}
		h.mu.Unlock()
		if err != nil {
			h.fault(failure{err})
		} else if request := h.then(state); request != nil && h.life.Err() == nil {
			h.chain(*request)
		}
	})
	return ref
}

func (h *host) chain(request run.Request) {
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

func (h *host) fault(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = append(h.faults, err)
}

// wait returns once every lead has ended, with the state of the last to do so.
func (h *host) wait() (run.State, error) {
	h.running.Wait()
	return h.last, errors.Join(h.faults...)
}
