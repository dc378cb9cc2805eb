// Package panes opens, lists, focuses and closes the terminals that workers run
// in: real tmux panes, cmux surfaces, or ptys inside this process.
//
// A backend belongs to one owner, and never touches a pane that does not carry
// that owner's mark.
package panes

import "context"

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
