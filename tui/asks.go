package tui

import (
	tea "charm.land/bubbletea/v2"

	"okstra/internal/report/ask"
	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

func (c *console) readReplies(task view.TaskID) {
	runs := c.project(task.Project).Store
	c.background(func() update {
		replies := ask.Replies(runs, task.Key)
		return func() { c.env.Asks[task] = view.Asks{Replies: replies, Pending: c.env.Asks[task].Pending} }
	})
}

// ask leaves the console free while the worker reads, which can take minutes.
func (c *console) ask(d view.Ask) {
	p, task := c.project(d.Project), view.TaskID{Project: d.Project, Key: d.Question.About.Task}
	c.env.Asks[task] = view.Asks{Replies: c.env.Asks[task].Replies, Pending: d.Question.Text}
	c.background(func() update {
		_, err := p.Host.Ask(c.ctx, d.Question)
		replies := ask.Replies(p.Store, task.Key)
		return func() {
			if c.env.Asks[task] = (view.Asks{Replies: replies}); c.complain(err) {
				return
			}
			if delete(c.env.Drafts, d.Draft); !modal.IsAsk(c.focused()) {
				c.flash = c.env.T("The reply on %s has come; %s on its report shows it.", text.Line(task.String()), keys.Ask)
				c.do(tea.Raw("\a"))
			}
		}
	})
}
