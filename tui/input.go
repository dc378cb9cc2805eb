package tui

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// actions lists those of the focused view, and after a screen's those that every screen has.
func (c *console) actions() []view.Action {
	focused := c.focused()
	if focused == c.awaited {
		return nil
	}
	actions := focused.Actions()
	if !c.free() {
		return actions
	}
	if c.Host != nil {
		at := len(actions)
		if len(c.env.Inbox) > 0 {
			at = min(at, 1)
		}
		actions = slices.Insert(actions, at, view.On(keys.Inbox, view.Open{Modal: modal.Inbox(c.env)}))
	}
	if len(c.screens) > 1 {
		onLiveRun := c.shown != nil && c.screen() == view.View(c.shown.screen) && c.shown.Live()
		actions = append(actions, view.On(keys.Back, view.Back{}).ShownIf(!onLiveRun))
	}
	help := view.Open{Modal: modal.Help(c.env, focused.Actions, c.width >= view.ReadingWidth)}
	return append(actions, view.On(keys.Help, help), view.On(keys.Quit, view.Quit{}))
}

func (c *console) field() field.Field {
	if t, ok := c.focused().(view.Typist); ok && c.focused() != c.awaited {
		return t.Field()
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
			c.carryOut(c.focused().(view.Typist).Typed())
		}
	}
}

// act carries out the action that the key called name has now, and reports whether it has one.
func (c *console) act(name string) bool {
	for _, a := range c.actions() {
		if a.Binding.Matches(name) {
			c.carryOut(a.Take(name))
			return true
		}
	}
	return false
}

// A paste is only ever text.
func (c *console) paste(content string) {
	if f := c.field(); f != nil {
		t := c.focused().(view.Typist)
		c.complain(f.Insert(content))
		c.carryOut(t.Typed())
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

// typingPause is how long the keyboard must rest before a guarded modal listens,
// so that a key meant for something else decides nothing.
const typingPause = 300 * time.Millisecond

// A guard makes one modal deaf until typing pauses.
type guard struct {
	modal view.View
	// keys counts the keys that it has swallowed, so that only the timer of the last one lifts it.
	keys int
}

func (c *console) guarded() bool { return c.guard.modal == c.focused() }

func (c *console) openGuarded(modal view.View) {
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
