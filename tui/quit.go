package tui

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/schemas"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// quit ends the console, which changes nothing for any run. If one of its own is live, it first offers to stop that.
func (c *console) quit() {
	switch {
	case c.Host == nil:
		c.do(tea.Quit)
	case c.starting != "":
		c.leaving, c.flash = true, c.env.T("Waiting for the run to start, so that it can be stopped…")
	case c.calls > 0: // ending now would leave a decision half carried out
		c.leaving = true
	default:
		c.leaving = true
		read := c.liveRuns()
		c.background(func() update {
			live := read()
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

func (c *console) quitIfLeaving() {
	if c.leaving {
		c.leaving = false
		c.quit()
	}
}

func (c *console) askingToQuit() bool {
	return slices.ContainsFunc(c.modals, func(m view.View) bool { return is[*modal.Quit](m) })
}

func (c *console) interrupt() {
	if c.leaving || c.askingToQuit() {
		c.stopAndQuit()
	} else {
		c.quit()
	}
}

// liveRuns returns what reads the live runs of the tasks that were started here, and of the one on screen. That blocks.
func (c *console) liveRuns() func() []view.Run {
	projects, tasks := maps.Clone(c.projects), maps.Clone(c.launched)
	if c.shown != nil {
		tasks[c.shown.Ref.TaskID()] = true
	}
	return func() (live []view.Run) {
		inOrder := func(a, b view.TaskID) int {
			return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.Key, b.Key))
		}
		for _, id := range slices.SortedFunc(maps.Keys(tasks), inOrder) {
			task, _ := projects[id.Project].Store.Task(id.Key) // one that cannot be read has no run to stop
			for _, r := range task.Runs {
				if r.Status == schemas.Running {
					live = append(live, view.Run{Ref: view.Ref{Project: id.Project, Ref: r.Ref}})
				}
			}
		}
		return live
	}
}

// stopAndQuit cancels those runs, and quits once their workers have ended.
func (c *console) stopAndQuit() {
	c.awaited = c.focused()
	projects, read := maps.Clone(c.projects), c.liveRuns()
	c.background(func() update {
		var failures []error
		for _, r := range read() {
			failures = append(failures, projects[r.Ref.Project].Host.Cancel(c.ctx, r.Ref.Ref))
		}
		return func() { c.fail(errors.Join(append(failures, c.fatal)...)) }
	})
}
