package tui

import (
	"maps"
	"slices"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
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
	c.followQueue()
	if c.Others == nil || c.Host == nil {
		return
	}
	follow(c.following, c, c.Others, func(others []Project, err error) {
		if err != nil {
			c.flash = c.env.T("The list of tasks will not follow changes: %s", text.Line(err.Error()))
		}
		for _, p := range others {
			if _, known := c.projects[p.Store.Root()]; known {
				continue
			}
			c.projects[p.Store.Root()] = p
			c.followTasks(p.Store.Root())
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

// setTasks replaces the tasks of one project.
func (c *console) setTasks(root string, tasks []store.Task) {
	before, known := c.tasks[root]
	c.tasks[root] = tasks
	c.listTasks()
	if c.env.Loaded = c.env.Loaded || root == ""; root == "" && !known && c.Listed != nil {
		c.Listed(tasks)
	}
	c.refreshInbox(known)
	if c.Host != nil {
		c.goAlong(root, before, tasks)
		c.tellOfPulls(before, tasks)
	}
}

// listTasks puts the console's own first, and the others by root.
func (c *console) listTasks() {
	c.env.Tasks = nil
	turns := c.turns()
	for _, root := range slices.Sorted(maps.Keys(c.tasks)) {
		for _, task := range c.tasks[root] {
			c.env.Tasks = append(c.env.Tasks, view.Task{Project: root, Task: task, Turn: turns[view.TaskID{Project: root, Key: task.Key}]})
		}
	}
	c.env.Changes++
}

// goAlong keeps up with the task that the operator is looking at: it shows the run that follows, or says why none does.
func (c *console) goAlong(root string, before, now []store.Task) {
	at := c.upNext
	if at == nil && c.shown != nil {
		at = &c.shown.Ref
	}
	if at == nil || at.Project != root {
		return
	}
	its := func(t store.Task) bool { return t.Key == at.Task }
	was, known := list.Find(before, its)
	task, _ := list.Find(now, its)
	if task.Stop != nil && was.Stop == nil {
		c.flash = text.Line(c.env.Stored(task.Stop.Message))
	}
	latest, _ := task.Latest()
	last, _ := was.Latest()
	looked, listed := list.Find(task.Runs, func(r run.Summary) bool { return r.Ref == at.Ref })
	// A run that has only just been started here may be followed before the list has it.
	isNew := known && latest.Ref != last.Ref || !known && c.launched[at.TaskID()]
	if isNew && listed && looked.Status != schemas.Running && latest.Ref != at.Ref && c.starting == "" {
		c.showNext(view.Ref{Project: root, Ref: latest.Ref})
	}
}
