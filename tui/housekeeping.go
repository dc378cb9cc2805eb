package tui

import (
	"context"
	"maps"

	"okstra/internal/store/search"
	"okstra/internal/text"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/view"
)

func (c *console) archive(d view.Archive) {
	h, name := c.project(d.Task.Project).Host, text.Line(d.Task.String())
	done := c.env.T("%s is back among the tasks.", name)
	if d.Archived {
		done = c.env.T("%s is archived; %s leads to the archive.", name, keys.Filter)
	}
	c.call(func() error { return h.Archive(d.Task.Key, d.Archived) }, func() { c.confirm(done) })
}

func (c *console) rename(d view.Rename) {
	h, key := c.project(d.Task.Project).Host, d.Task.Key
	c.submit(func() (err error) {
		if d.To != d.Task.Key {
			key, err = h.Rename(d.Task.Key, d.To)
		}
		return err
	}, func() {
		if c.last.TaskID() == d.Task {
			c.last.Task = key
		}
		if key != d.Task.Key {
			c.forget(d.Task)
		}
		c.confirm(c.env.T("The task is now %s.", text.Line(key)))
	})
}

func (c *console) losses(d view.Losses) {
	h := c.project(d.Task.Project).Host
	var losses []string
	c.call(func() (err error) {
		losses, err = h.Losses(c.ctx, d.Task.Key)
		return err
	}, func() {
		if c.free() {
			c.carryOut(d.Then(losses))
		}
	})
}

func (c *console) deleteTask(task view.TaskID) {
	h := c.project(task.Project).Host
	c.submit(func() error { return h.Delete(c.ctx, task.Key) }, func() {
		c.forget(task)
		c.confirm(c.env.T("%s is deleted.", text.Line(task.String())))
	})
}

// forget drops what is kept under a key that names no task any more, or may name another.
func (c *console) forget(task view.TaskID) {
	if c.last.TaskID() == task {
		c.last = view.Ref{}
	}
	delete(c.env.Asks, task)
	maps.DeleteFunc(c.env.Drafts, func(key view.DraftKey, _ *field.Area) bool { return key.Task == task })
}

// search reads journals, so a newer query ends the one before it.
func (c *console) search(d view.Search) {
	if c.stopSearch != nil {
		c.stopSearch()
	}
	ctx, stop := context.WithCancel(c.following)
	c.stopSearch = stop
	tasks, projects := c.env.Tasks, maps.Clone(c.projects)
	c.background(func() update {
		matches := map[view.TaskID]search.Match{}
		for _, task := range tasks {
			if ctx.Err() != nil {
				return func() {}
			}
			if match, ok := search.Task(projects[task.Project].Store, task.Task, d.Query); ok {
				matches[task.ID()] = match
			}
		}
		return func() { d.Then(matches) }
	})
}
