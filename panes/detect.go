package panes

import (
	"context"
	"fmt"
)

// Options say which backend [Detect] should return.
type Options struct {
	Kind   Kind   // empty means [Auto]
	Owner  string // a short random token of letters and digits
	Layout Layout // empty means [LayoutAuto]
}

// Detect returns the backend for this terminal, and a line that says why it was chosen.
func Detect(_ context.Context, opts Options) (Backend, string, error) {
	if opts.Kind == Tmux || opts.Kind == Cmux {
		return nil, "", fmt.Errorf("backend %s is not available; pass --backend pty", opts.Kind)
	}
	return NewPty(), "workers run inside okstra", nil
}

// Attach returns a backend that reaches the multiplexer in which pane was opened.
func Attach(_ context.Context, _ string, pane Pane) (Backend, error) {
	if pane.Kind != Pty {
		return nil, fmt.Errorf("backend %s is not available", pane.Kind)
	}
	return NewPty(), nil
}
