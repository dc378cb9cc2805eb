package tui

import (
	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/tui/internal/view"
)

func (c *console) followPulls(d view.Follow) {
	h := c.project(d.Task.Project).Host
	if !d.On {
		c.call(func() error { return h.StopFollowing(d.Task.Key) }, func() { c.confirm(c.env.T("Following is off. Nothing more is pushed unasked.")) })
		return
	}
	c.confirm(c.env.T("Following is on: up to %d repairs are pushed unasked.", run.MostRepairs))
	c.call(func() error { return h.Follow(c.ctx, d.Task.Key) }, func() {})
}

// tellOfPulls says what a follower has newly come to, since none sends a notification while a console is open.
func (c *console) tellOfPulls(before, now []store.Task) {
	told := map[string]string{}
	for _, was := range before {
		if len(was.Watch.Pulls) > 0 {
			told[was.Key] = was.Watch.Why
		}
	}
	for _, task := range now {
		if why, known := told[task.Key]; known && why != task.Watch.Why && (task.Watch.Waits() || task.Watch.Standing == run.WatchEnded) {
			c.flash = text.Line(task.Key + ": " + c.env.OfTask(view.Task{Task: task}, task.Watch.Why))
			c.do(tea.Raw("\a"))
		}
	}
}
