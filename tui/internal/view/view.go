// Package view is what the console and its screens and modals agree on.
//
//	console ──Env, Run──▶ View ──Page──▶ terminal
//	   ▲                   │
//	   └─────Decision──────┘
//
// A view is given plain data and has no store and no host. A key changes the view's own
// state, such as its selection, or returns a [Decision], which the console alone carries out.
package view

import (
	tea "charm.land/bubbletea/v2"

	"okstra/internal/lang"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
)

// The sizes that views share.
const (
	Narrowest = 20
	Lowest    = 5
	// Below RoomyHeight there are no blank rows to spare.
	RoomyHeight = 16
	// ModalWidth suits a few sentences, and ReadingWidth a long text.
	ModalWidth   = 76
	ReadingWidth = 124
)

// A View is a screen or a modal.
type View interface {
	// Draw returns at most height rows of at most width cells.
	Draw(width, height int) Page
	// Actions lists what the keys do now, the most useful first. The same list makes the key line and takes the keys.
	Actions() []Action
}

// A Typist is a view with text fields.
type Typist interface {
	// Field returns the one that typing would go to, if any.
	Field() field.Field
	// Typed is called after text has gone there.
	Typed() Decision
}

// A Settler is a modal that can lose its point, as when its question is answered from another terminal.
type Settler interface{ Settled() bool }

// A Wide modal needs more room than a few sentences do.
type Wide interface{ Wide() bool }

// A Docked modal stands at the foot of the screen, and leaves the rest readable.
type Docked interface{ Docked() bool }

// A Page is what a view draws.
type Page struct {
	Title, Aside string
	Rows         []string
	// Cursor is among the rows, when a field has the keyboard.
	Cursor *tea.Position
}

// Shifted moves a cursor, if there is one.
func Shifted(p *tea.Position, x, y int) *tea.Position {
	if p == nil {
		return nil
	}
	return &tea.Position{X: p.X + x, Y: p.Y + y}
}

// An Action is what a binding does in one view.
type Action struct {
	Binding keys.Binding
	// Take returns nil if the key changed only the view.
	Take func(key string) Decision
	// Label, filled with Args, replaces the table's, and Quiet keeps the action out of the key line.
	Label lang.Key
	Args  []any
	Quiet bool
}

// On is the action that always comes to the same decision.
func On(binding keys.Binding, d Decision) Action {
	return Deciding(binding, func() Decision { return d })
}

// Deciding is the action whose decision is worked out when the key is pressed.
func Deciding(binding keys.Binding, decide func() Decision) Action {
	return Action{Binding: binding, Take: func(string) Decision { return decide() }}
}

// Do is the action that changes only the view.
func Do(binding keys.Binding, do func()) Action { return OnKey(binding, func(string) { do() }) }

// OnKey is [Do] for a binding whose keys differ in what they do.
func OnKey(binding keys.Binding, do func(key string)) Action {
	return Action{Binding: binding, Take: func(key string) Decision {
		do(key)
		return nil
	}}
}

// Closing is the action that closes a modal.
func Closing(modal View, label lang.Key) Action { return On(keys.Back, Close{modal}).As(label) }

// As labels the action.
func (a Action) As(label lang.Key, args ...any) Action {
	a.Label, a.Args = label, args
	return a
}

// ShownIf keeps the action out of the key line unless it is useful.
func (a Action) ShownIf(useful bool) Action {
	a.Quiet = !useful
	return a
}

// Hidden keeps the action out of the key line.
func (a Action) Hidden() Action { return a.ShownIf(false) }

// NoteRows is how high a field of several lines starts. It grows with its text.
const NoteRows = 3

// A DraftKey names a text that the operator is writing for a task.
type DraftKey struct {
	Task  TaskID
	About string
}

// Drafts holds the fields of such texts.
type Drafts map[DraftKey]*field.Area

// Of returns the field for a text, with whatever was typed into it before.
func (d Drafts) Of(key DraftKey, prefill string) *field.Area {
	if d[key] == nil {
		d[key] = field.NewArea(prefill)
	}
	return d[key]
}

// Writing returns the actions of a field of several lines.
func Writing(area *field.Area) []Action {
	return []Action{On(keys.NewLine, Type{"\n"}), On(keys.Editor, EditText{area})}
}

// DrawArea draws a field with a bar down its side.
func (e *Env) DrawArea(area *field.Area, hint string, focused bool, width, height int) ([]string, *tea.Position) {
	const barWidth = 2
	rows, at := area.Draw(e.Theme.Dim.Render(hint), width-barWidth, height)
	bar, cursor := e.Theme.Border.Render("│"), (*tea.Position)(nil)
	if focused && height > 0 {
		bar, cursor = e.Theme.Accent.Render("┃"), Shifted(&at, barWidth, 0)
	}
	for i, row := range rows {
		rows[i] = bar + " " + row
	}
	return rows, cursor
}
