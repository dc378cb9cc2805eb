package dispatch

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"okstra/panes"
)

// Reclaim closes the panes, on whichever backend each lives, and counts those that were open.
func (d *Dispatcher) Reclaim(ctx context.Context, ps []panes.Pane) (int, error) {
	var closed int
	var errs []error
	for _, group := range byServer(ps) {
		backend, err := d.backendOf(ctx, group[0])
		if err == nil {
			var n int
			n, err = backend.Close(ctx, group)
			closed += n
		}
		if !errors.Is(err, panes.ErrNoPane) {
			errs = append(errs, err)
		}
	}
	return closed, errors.Join(errs...)
}

// Open returns those of ps that are still open.
func (d *Dispatcher) Open(ctx context.Context, ps []panes.Pane) []panes.Pane {
	var open []panes.Pane
	for _, group := range byServer(ps) {
		if backend, err := d.backendOf(ctx, group[0]); err == nil {
			open = append(open, list(ctx, backend)...)
		}
	}
	return slices.DeleteFunc(slices.Clone(ps), func(p panes.Pane) bool { return !slices.Contains(open, p) })
}

// Strays returns all of the owner's open panes, recorded or not.
func (d *Dispatcher) Strays(ctx context.Context) []panes.Pane {
	open := list(ctx, d.backend)
	if d.ptys != d.backend {
		open = append(open, list(ctx, d.ptys)...)
	}
	return open
}

var errDeserted = errors.New("the run's panes were closed")

// Deserted reports whether p has gone together with all of the owner's other panes, as when its multiplexer or window
// is closed. Later jobs then run in ptys. It is false unless the dispatcher is detached.
func (d *Dispatcher) Deserted(ctx context.Context, p panes.Pane) bool {
	if !d.detached || p.Kind == panes.Pty {
		return false
	}
	if backend, err := d.backendOf(ctx, p); err == nil && len(list(ctx, backend)) > 0 {
		return false
	}
	d.deserted.Store(d.ptys != d.backend)
	return true
}

// Focus takes the operator to a pane.
func (d *Dispatcher) Focus(ctx context.Context, p panes.Pane) error {
	backend, err := d.backendOf(ctx, p)
	if err != nil {
		return err
	}
	return backend.Focus(ctx, p)
}

// backendOf reaches a pane, which a console in another multiplexer may have opened.
func (d *Dispatcher) backendOf(ctx context.Context, p panes.Pane) (panes.Backend, error) {
	switch {
	case p.Kind == "":
		return nil, fmt.Errorf("this job runs in no pane: %w", panes.ErrNoPane)
	case p.Kind == panes.Pty:
		return d.ptys, nil
	case p.Kind == d.backend.Kind() && d.onOwnServer(ctx, p):
		return d.backend, nil
	default:
		return panes.Attach(d.owner, p)
	}
}

func (d *Dispatcher) onOwnServer(ctx context.Context, p panes.Pane) bool {
	if server := d.server.Load(); server != nil {
		return *server == p.Server
	}
	return slices.ContainsFunc(list(ctx, d.backend), func(own panes.Pane) bool { return own.Server == p.Server })
}

func (d *Dispatcher) paneNamed(ctx context.Context, name string) panes.Pane {
	for _, p := range slices.Backward(d.Strays(context.WithoutCancel(ctx))) {
		if p.Name == name {
			return p
		}
	}
	return panes.Pane{}
}

// list takes a multiplexer that does not answer for one without panes.
func list(ctx context.Context, backend panes.Backend) []panes.Pane {
	open, _ := backend.List(ctx)
	return open
}

func byServer(ps []panes.Pane) map[panes.Pane][]panes.Pane {
	groups := map[panes.Pane][]panes.Pane{}
	for _, p := range ps {
		server := panes.Pane{Kind: p.Kind, Server: p.Server}
		groups[server] = append(groups[server], p)
	}
	return groups
}
