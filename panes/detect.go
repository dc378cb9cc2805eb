package panes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Options say which backend [Detect] should return.
type Options struct {
	Kind   Kind   // empty means [Auto]
	Owner  string // a short random token of letters and digits
	Layout Layout // empty means [LayoutAuto]
}

// Detect returns the backend for this terminal, and a line that says why it was
// chosen. Left to choose, it takes tmux, else cmux, else ptys. Variables such as
// $TMUX outlive what they name, so a multiplexer counts only if it vouches for us.
func Detect(ctx context.Context, opts Options) (Backend, string, error) {
	kind, layout := cmp.Or(opts.Kind, Auto), cmp.Or(opts.Layout, LayoutAuto)
	if !slices.Contains([]Layout{LayoutAuto, LayoutSplit, LayoutWindow}, layout) {
		return nil, "", fmt.Errorf("unknown pane layout %q; choose %s, %s or %s", layout, LayoutAuto, LayoutSplit, LayoutWindow)
	}
	if kind == Pty {
		return NewPty(), "pty was asked for", nil
	}
	mark, err := newOwner(opts.Owner)
	if err != nil {
		return nil, "", err
	}

	var backend Backend
	var why, multiplexer string
	switch kind {
	case Auto:
		return choose(ctx, mark, layout)
	case Tmux:
		multiplexer = "tmux"
		backend, why, err = detectTmux(ctx, mark, layout)
	case Cmux:
		multiplexer = "cmux"
		backend, why, err = detectCmux(ctx, mark)
	default:
		return nil, "", fmt.Errorf("unknown backend %q; choose %s, %s, %s or %s", kind, Auto, Tmux, Cmux, Pty)
	}
	if err != nil && !errors.Is(err, ErrDenied) {
		err = fmt.Errorf("backend %s is not available: %w; start okstra inside %s, or pass --backend pty", kind, err, multiplexer)
	}
	return backend, why, err
}

func choose(ctx context.Context, mark owner, layout Layout) (Backend, string, error) {
	backend, why, notTmux := detectTmux(ctx, mark, layout)
	if notTmux == nil {
		return backend, why, nil
	}
	backend, why, notCmux := detectCmux(ctx, mark)
	if notCmux == nil || errors.Is(notCmux, ErrDenied) {
		return backend, why, notCmux
	}
	if err := ctx.Err(); err != nil {
		return nil, "", err
	}
	return NewPty(), fmt.Sprintf("not in tmux (%v) or cmux (%v)", notTmux, notCmux), nil
}

// Attach returns a backend that lists, focuses and closes owner's panes in the
// multiplexer where pane was opened, from any process and terminal. If that
// multiplexer has ended or restarted, the backend has no panes. Nor has one for
// a pty, which ends with the process that opened it.
func Attach(owner string, pane Pane) (Backend, error) {
	if pane.Kind == Pty {
		return NewPty(), nil
	}
	mark, err := newOwner(owner)
	if err != nil {
		return nil, err
	}
	socket, life := cutLast(pane.Server)
	switch {
	case pane.Kind == Tmux && socket != "" && pidPattern().MatchString(life):
		return &tmuxBackend{server: tmuxServer{socket: socket, pid: life}, owner: mark}, nil
	case pane.Kind == Cmux && socket != "" && uuidPattern().MatchString(life):
		return &cmuxBackend{socket: socket, workspace: life, owner: mark}, nil
	default:
		return nil, fmt.Errorf("the record of pane %q is damaged (backend %q, server %q); close that pane by hand",
			pane.Name, pane.Kind, pane.Server)
	}
}
