package tui

import (
	"maps"
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/tui/internal/screen"
	"okstra/tui/internal/view"
)

// A Project is where the console reads runs, and whom it hands the decisions about them.
type Project struct {
	Store *store.Store
	Host  Host
}

// project returns the project with a root, or for none the console's own.
func (c *console) project(root string) Project { return c.projects[root] }

// followProjects waits until the first run has started: following makes the store's folder, and a refusal must leave nothing behind.
func (c *console) followProjects() {
	if c.listening || c.Feed != nil || is[screen.Starting](c.screen()) {
		return
	}
	c.listening = true
	c.followTasks("")
	if c.Others == nil || c.Host == nil {
		return
	}
	c.background(func() update {
		others := c.Others()
		return func() {
			for _, p := range others {
				if _, known := c.projects[p.Store.Root()]; known {
					continue
				}
				c.projects[p.Store.Root()] = p
				c.followTasks(p.Store.Root())
				c.followHost(p.Store.Root())
			}
		}
	})
}

func (c *console) followTasks(root string) {
	follow(c.following, c, c.project(root).Store.FollowTasks(c.following), func(tasks []store.Task, err error) {
		if c.setTasks(root, tasks); err != nil {
			c.flash = c.env.T("The list of tasks will not follow changes: %s", text.Line(err.Error()))
		}
	})
}

// setTasks replaces the tasks of one project. The console's own come first, and the others by root.
func (c *console) setTasks(root string, tasks []store.Task) {
	_, known := c.tasks[root]
	c.tasks[root], c.env.Tasks = tasks, nil
	for _, root := range slices.Sorted(maps.Keys(c.tasks)) {
		for _, task := range c.tasks[root] {
			c.env.Tasks = append(c.env.Tasks, view.Task{Project: root, Task: task})
		}
	}
	c.env.Changes++
	c.env.Loaded = c.env.Loaded || root == ""
	c.refreshInbox(known)
}

// followHost hears of the runs that a project's host starts by itself, and of why it could not.
func (c *console) followHost(root string) {
	h := c.project(root).Host
	c.do(func() tea.Msg {
		for chained, stopped := h.Chained(), h.Stopped(); ; {
			select {
			case ref, ok := <-chained:
				if !ok {
					return nil
				}
				c.post(update(func() { c.chain(view.Ref{Project: root, Ref: ref}) }))
			case err := <-stopped:
				c.post(update(func() { c.flash = text.Line(c.env.Stored(err.Error())) }))
			case <-c.following.Done():
				return nil
			}
		}
	})
}
