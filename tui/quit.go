package tui

import (
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
)

// ptyBackend runs workers inside this process, so they have no pane to go to and cannot be left running.
const ptyBackend = "pty"

// quit ends the console at once, unless that would stop a run.
func (c *console) quit() {
	switch {
	case c.Host == nil:
		c.do(tea.Quit)
	case c.starting != "":
		c.leaving, c.flash = true, "Waiting for the run to start, so that it can be stopped…"
	default:
		c.leaving = true
		c.background(func() step {
			live := c.hosted()
			return func() {
				if c.leaving = false; len(live) == 0 {
					c.do(tea.Quit)
				} else if !c.askingToQuit() {
					c.open(&quitModal{console: c, live: live})
				}
			}
		})
	}
}

func (c *console) askingToQuit() bool {
	return slices.ContainsFunc(c.modals, func(m view) bool {
		_, ok := m.(*quitModal)
		return ok
	})
}

func (c *console) interrupt() {
	if c.leaving || c.askingToQuit() {
		c.leave(run.Cancel)
	} else {
		c.quit()
	}
}

// hosted returns the states of the runs that would stop with this process. It blocks.
func (c *console) hosted() []run.State {
	var live []run.State
	for _, ref := range c.Host.Hosted() {
		state, err := c.Store.Load(ref)
		if state.Ref = ref; err != nil || state.Status == schemas.Running {
			live = append(live, state)
		}
	}
	return live
}

// leave gives every hosted run the verb, Cancel or Detach, and quits.
func (c *console) leave(verb run.Verb) {
	c.awaited = c.focused()
	c.background(func() step {
		var failures []error
		for _, state := range c.hosted() {
			err := c.Host.Send(c.ctx, state.Ref, run.Command{Verb: parting(state, verb)})
			stillLive := func(s run.State) bool { return s.Ref == state.Ref }
			if err != nil && slices.ContainsFunc(c.hosted(), stillLive) {
				failures = append(failures, err)
			}
		}
		return func() { c.fail(errors.Join(append(failures, c.fatal)...)) }
	})
}

// A run that waits only for its teardown has done its work, and must not end as cancelled.
func parting(s run.State, verb run.Verb) run.Verb {
	switch {
	case len(s.Leftovers) == 0:
		return verb
	case verb == run.Detach:
		return run.Keep
	default:
		return run.Clean
	}
}

type quitModal struct {
	*console
	live  []run.State
	pager layout.Pager
}

func (m *quitModal) canDetach() bool {
	return !slices.ContainsFunc(m.live, func(s run.State) bool { return s.Backend == ptyBackend || s.Backend == "" })
}

func (m *quitModal) actions() []action {
	actions := []action{on(keys.Cancel, func() { m.leave(run.Cancel) })}
	if m.canDetach() {
		actions = append(actions, on(keys.Detach, func() { m.leave(run.Detach) }))
	}
	return append(actions, onKey(keys.Move, m.pager.Move).hidden(), m.closing(m, "stay"))
}

func (m *quitModal) draw(width, height int) page {
	var rows []string
	for _, s := range m.live {
		rows = append(rows, m.theme.Accent.Render(look.Live)+" "+m.runTitle(s.Ref))
	}
	advice := "Stopping keeps every finished result, and `okstra resume` goes on from there."
	if m.canDetach() {
		advice = "Workers that you leave running finish in their panes. Either way, `okstra resume` goes on with the run."
	}
	rows = slices.Concat(rows, []string{""}, look.Wrap(advice, width))
	rows = m.pager.Window(rows, height)
	return page{title: "Quit with " + text.Count(len(m.live), "live run") + "?", aside: m.pager.Place(), rows: rows}
}
