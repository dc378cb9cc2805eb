package tui

import (
	"errors"
	"slices"

	"okstra/internal/run"
	"okstra/tui/internal/screen"
	"okstra/tui/internal/view"
)

func (c *console) openForm() {
	if c.form != nil {
		c.push(c.form)
		return
	}
	c.background(func() update {
		profiles := slices.DeleteFunc(slices.Clone(c.Host.Profiles()), func(p run.Profile) bool { return !p.Entry })
		providers := c.Host.Providers()
		return func() {
			if len(profiles) == 0 {
				c.complain(errors.New(c.env.T("there is no task type that a task can start with")))
			} else if c.form == nil && c.free() && len(c.screens) == 1 {
				c.form = screen.NewForm(c.env, profiles, providers)
				c.push(c.form)
				c.carryOut(c.form.SuggestRoster())
			}
		}
	})
}

func (c *console) dropForm() {
	if c.form = nil; is[*screen.Form](c.screen()) {
		c.back()
	}
}

func (c *console) preview(d view.Preview) {
	from := c.screen()
	c.await(from)
	c.background(func() update {
		preview, err := c.Host.Preview(c.ctx, d.Request)
		return func() {
			if c.release(from); c.screen() != from {
				return
			}
			if !c.askedTrust(c.project(""), err, func() { c.preview(d) }, func() {}) && !c.complain(err) {
				c.carryOut(d.Then(preview))
			}
		}
	})
}

func (c *console) suggest(d view.Suggest) {
	c.background(func() update {
		preview, _ := c.Host.Preview(c.ctx, d.Request) // a refusal is shown on review
		return func() { d.Then(preview.Roster) }
	})
}
