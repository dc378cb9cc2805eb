package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
)

// A view is a screen or a modal.
type view interface {
	// draw returns at most height rows of at most width cells.
	draw(width, height int) page
	// actions lists what the keys do now, the most useful first.
	actions() []action
}

// A typist is a view with text fields.
type typist interface {
	// field returns the one that typing would go to, if any.
	field() field.Field
	// typed is called after text has gone there.
	typed()
}

// An action is what a binding does in one view.
type action struct {
	binding keys.Binding
	do      func(key string)
	// label replaces the table's, and quiet keeps the action out of the key line.
	label string
	quiet bool
}

func on(binding keys.Binding, do func()) action { return onKey(binding, func(string) { do() }) }

func onKey(binding keys.Binding, do func(key string)) action { return action{binding: binding, do: do} }

func (a action) as(label string) action {
	a.label = label
	return a
}

func (a action) shownIf(useful bool) action {
	a.quiet = !useful
	return a
}

func (a action) hidden() action { return a.shownIf(false) }

// closing is the action that closes a modal.
func (c *console) closing(modal view, label string) action {
	return on(keys.Back, func() { c.close(modal) }).as(label)
}

// actions lists those of the focused view, and after a screen's those that every screen has.
func (c *console) actions() []action {
	focused := c.focused()
	if focused == c.awaited {
		return nil
	}
	actions := focused.actions()
	if !c.free() {
		return actions
	}
	if c.Host != nil {
		at := len(actions)
		if len(c.inbox.entries) > 0 {
			at = min(at, 1)
		}
		actions = slices.Insert(actions, at, on(keys.Inbox, func() { c.open(&inboxModal{console: c}) }))
	}
	if len(c.screens) > 1 {
		actions = append(actions, on(keys.Back, c.back).shownIf(c.screen() != view(c.shown) || !c.shown.live()))
	}
	return append(actions, on(keys.Help, c.openHelp), on(keys.Quit, c.quit))
}

func (c *console) field() field.Field {
	if t, ok := c.focused().(typist); ok && c.focused() != c.awaited {
		return t.field()
	}
	return nil
}

func (c *console) press(key tea.KeyPressMsg) {
	name := keys.Name(key)
	if keys.Interrupt.Matches(name) {
		c.interrupt()
		return
	}
	if c.guarded() {
		c.awaitPause()
		return
	}
	c.flash = ""
	f := c.field()
	if words := f != nil && key.Text != ""; (words || !c.act(name)) && f != nil {
		before := f.Value()
		if f.Press(key); f.Value() != before {
			c.focused().(typist).typed()
		}
	}
}

// act carries out the action that the key called name has now, and reports whether it has one.
func (c *console) act(name string) bool {
	for _, a := range c.actions() {
		if a.binding.Matches(name) {
			a.do(name)
			return true
		}
	}
	return false
}

// A paste is only ever text.
func (c *console) paste(content string) {
	if f := c.field(); f != nil {
		t := c.focused().(typist)
		c.complain(f.Insert(content))
		t.typed()
	}
}

func (c *console) wheel(button tea.MouseButton) {
	switch button {
	case tea.MouseWheelUp:
		c.act(keys.WheelUp)
	case tea.MouseWheelDown:
		c.act(keys.WheelDown)
	default:
	}
}

// writing returns the actions of a field of several lines.
func (c *console) writing(area *field.Area) []action {
	t := c.focused().(typist)
	return []action{
		on(keys.NewLine, func() { c.paste("\n") }),
		on(keys.Editor, func() {
			edit, err := area.Edit()
			if c.complain(err) {
				return
			}
			c.do(tea.ExecProcess(edit.Command, func(ended error) tea.Msg {
				return step(func() {
					c.complain(edit.Finish(ended))
					t.typed()
				})
			}))
		}),
	}
}

// typingPause is how long the keyboard must rest before a guarded modal listens,
// so that a key meant for something else decides nothing.
const typingPause = 300 * time.Millisecond

// A guard makes one modal deaf until typing pauses.
type guard struct {
	modal view
	// keys counts the keys that it has swallowed, so that only the timer of the last one lifts it.
	keys int
}

func (c *console) guarded() bool { return c.guard.modal == c.focused() }

func (c *console) openGuarded(modal view) {
	c.open(modal)
	c.guard.modal = modal
	c.awaitPause()
}

func (c *console) awaitPause() {
	c.guard.keys++
	count := c.guard.keys
	c.do(c.after(typingPause, func() {
		if c.guard.keys == count {
			c.guard.modal = nil
		}
	}))
}
