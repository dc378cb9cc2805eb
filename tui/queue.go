package tui

import (
	"context"
	"slices"

	"okstra/internal/run"
	"okstra/internal/store/queue"
	"okstra/internal/text"
	"okstra/tui/internal/view"
)

// A Queuer is the part of a [Host] that has tasks wait for their turn.
type Queuer interface {
	// Enqueue makes a task of each request, and returns their keys. It can fail with a [*config.Untrusted].
	Enqueue(ctx context.Context, requests ...run.Request) ([]string, error)
	// Dequeue takes a task out of the queue, and Shift moves it by some positions.
	Dequeue(ctx context.Context, task string) error
	Shift(ctx context.Context, task string, by int) error
	// StartQueued starts a task ahead of its turn.
	StartQueued(ctx context.Context, task string) (run.Ref, error)
}

func (c *console) followQueue() {
	if c.Queue == nil {
		return
	}
	follow(c.following, c, c.Queue, func(entries []queue.Entry, err error) {
		if c.waiting = slices.DeleteFunc(slices.Clone(entries), queue.Entry.Begun); err != nil {
			c.flash = text.Line(err.Error())
		}
		c.listTasks()
	})
}

// turns returns where each waiting task stands.
func (c *console) turns() map[view.TaskID]view.Turn {
	turns := map[view.TaskID]view.Turn{}
	for i, e := range c.waiting {
		id := view.TaskID{Project: e.Root, Key: e.Task}
		if e.Root == c.Store.Root() {
			id.Project = ""
		}
		turns[id] = view.Turn{Position: i + 1, Type: e.Request.Type, Held: e.Held}
	}
	return turns
}

func (c *console) enqueue(d view.Enqueue) {
	p, from := c.project(d.Project), c.topModal()
	c.await(from)
	c.background(func() update {
		keys, err := p.Host.Enqueue(c.ctx, d.Request)
		return func() {
			if c.release(from); c.askedTrust(p, err, func() { c.enqueue(d) }, func() {}) || c.complain(err) {
				return
			}
			c.close(from)
			c.carryOut(d.Then)
			c.confirm(c.env.T("%s is queued, and starts when there is room.", text.Line(keys[0])))
		}
	})
}

func (c *console) dequeue(task view.TaskID) {
	h := c.project(task.Project).Host
	c.call(func() error { return h.Dequeue(c.ctx, task.Key) }, func() { c.confirm(c.env.T("%s has left the queue.", text.Line(task.String()))) })
}

func (c *console) shift(d view.Shift) {
	h := c.project(d.Task.Project).Host
	c.call(func() error { return h.Shift(c.ctx, d.Task.Key, d.By) }, func() {})
}

func (c *console) startQueued(task view.TaskID) {
	c.launch(launch{
		about: c.env.T("Starting %s…", text.Line(task.String())), project: task.Project,
		call: func(h Host) (run.Ref, error) { return h.StartQueued(c.ctx, task.Key) },
	}, func(err error) { c.complain(err) })
}
