// Package panes opens, lists, focuses and closes the terminals that workers run
// in: real tmux panes, cmux surfaces, or ptys inside this process.
//
// A backend belongs to one owner, and never touches a pane that does not carry
// that owner's mark.
package panes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// Kind names a backend.
type Kind string

// The backends, and Auto, which lets [Detect] choose.
const (
	Auto Kind = "auto"
	Tmux Kind = "tmux-pane"
	Cmux Kind = "cmux-pane"
	Pty  Kind = "pty"
)

// Layout says where tmux panes go.
type Layout string

// The layouts.
const (
	LayoutAuto   Layout = "auto"   // by the console's width
	LayoutSplit  Layout = "split"  // beside the console
	LayoutWindow Layout = "window" // in a window of our own
)

// A Spec describes a pane to open.
type Spec struct {
	// Name tells this pane from the owner's others, and comes back from List.
	// It is made of letters, digits, '.', '_' and '-'.
	Name  string
	Title string
	// Argv is run without a shell. It must hold the owner's mark and then Name as
	// consecutive words, which is how a pane is known as ours from birth.
	Argv []string
}

// A Pane is an open pane. It stays meaningful in a later process.
type Pane struct {
	Kind Kind   `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
	// Server tells one life of a multiplexer from the next, whose ids start over.
	Server string `json:"server,omitempty"`
}

// Opened is the outcome of one [Spec].
type Opened struct {
	Pane Pane
	Err  error
}

// Status is what a multiplexer with a sidebar shows of a run.
type Status struct {
	Text     string
	Progress float64 // from 0 to 1
}

// A Backend manages one owner's panes. It is safe for concurrent use.
type Backend interface {
	Kind() Kind
	// Open opens the panes together, leaving the focus where it is. It returns one outcome for each spec.
	Open(ctx context.Context, specs []Spec) []Opened
	// List returns the owner's panes that are still open.
	List(ctx context.Context) ([]Pane, error)
	// Focus takes the user to a pane. Ptys cannot be visited: [ErrNoPane].
	Focus(ctx context.Context, pane Pane) error
	// Close closes those of panes that are still the owner's, and counts them. A pane that is gone is no error.
	Close(ctx context.Context, panes []Pane) (int, error)
	// Show puts status in the sidebar, where there is one; the zero Status clears it.
	Show(ctx context.Context, status Status) error
	// Notify raises a desktop notification, where the multiplexer has them.
	Notify(ctx context.Context, title, body string) error
}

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
