package tui

import (
	"errors"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/schemas"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// quit ends the console at once, unless that would stop a run.
func (c *console) quit() {
	switch {
	case c.Host == nil:
		c.do(tea.Quit)
	case c.starting != "":
		c.leaving, c.flash = true, c.env.T("Waiting for the run to start, so that it can be stopped…")
	default:
		c.leaving = true
		projects := maps.Clone(c.projects)
		c.background(func() update {
			live := hosted(projects)
			return func() {
				if c.leaving = false; len(live) == 0 {
					c.do(tea.Quit)
				} else if !c.askingToQuit() {
					c.open(modal.NewQuit(c.env, live))
				}
			}
		})
	}
}

func (c *console) askingToQuit() bool {
	return slices.ContainsFunc(c.modals, func(m view.View) bool { return is[*modal.Quit](m) })
}

func (c *console) interrupt() {
	if c.leaving || c.askingToQuit() {
		c.leave(run.Cancel)
	} else {
		c.quit()
	}
}

// hosted returns the runs that would stop with this process. It blocks.
func hosted(projects map[string]Project) []view.Run {
	var live []view.Run
	for _, root := range slices.Sorted(maps.Keys(projects)) {
		for _, ref := range projects[root].Host.Hosted() {
			if state, err := projects[root].Store.Load(ref); err != nil || state.Status == schemas.Running {
				live = append(live, view.Run{Ref: view.Ref{Project: root, Ref: ref}, State: state})
			}
		}
	}
	return live
}

// leave gives every hosted run the verb, Cancel or Detach, and quits.
func (c *console) leave(verb run.Verb) {
	c.awaited = c.focused()
	projects := maps.Clone(c.projects)
	c.background(func() update {
		var failures []error
		for _, r := range hosted(projects) {
			err := projects[r.Ref.Project].Host.Send(c.ctx, r.Ref.Ref, run.Command{Verb: verb})
			stillLive := func(other view.Run) bool { return other.Ref == r.Ref }
			if err != nil && slices.ContainsFunc(hosted(projects), stillLive) {
				failures = append(failures, err)
			}
		}
		return func() { c.fail(errors.Join(append(failures, c.fatal)...)) }
	})
}
