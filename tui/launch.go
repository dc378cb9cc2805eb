package tui

import (
	"cmp"
	"errors"
	"slices"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/screen"
	"okstra/tui/internal/view"
)

// A launch asks the host for a run.
type launch struct {
	about   string
	project string
	call    func(Host) (run.Ref, error)
	// then is carried out before the run is shown.
	then view.Decision
}

func (c *console) starter(d view.Start) launch {
	return launch{
		about: c.env.T("Starting %s…", cmp.Or(text.Line(d.Request.Type), c.env.T("the next step"))), project: d.Project, then: d.Then,
		call: func(h Host) (run.Ref, error) { return h.Start(c.ctx, d.Request) },
	}
}

func (c *console) resumer(ref view.Ref) launch {
	return launch{
		about: c.env.T("Resuming %s…", text.Line(ref.String())), project: ref.Project,
		call: func(h Host) (run.Ref, error) { return ref.Ref, h.Resume(c.ctx, ref.Ref) },
	}
}

// auto has the host take a task's steps by itself, or stop doing so.
func (c *console) auto(d view.Auto) {
	h := c.project(d.Task.Project).Host
	if !d.On {
		c.call(func() error { return h.StopAuto(d.Task.Key) }, func() { c.confirm(c.env.T("Auto is off. A run that is going goes on to its end.")) })
		return
	}
	c.launch(launch{
		about: c.env.T("Turning auto on…"), project: d.Task.Project, then: view.Confirm{Words: c.env.T("Auto is on: okstra takes each next step until it needs you.")},
		call: func(Host) (run.Ref, error) { return h.Auto(c.ctx, d.Task.Key) },
	}, func(err error) { c.complain(err) })
}

// launch shows the run once the host has it, after asking for trust if need be. Any refusal goes to refused.
func (c *console) launch(l launch, refused func(error)) {
	if c.starting != "" {
		return // a key that is held down must not pay for a second run
	}
	c.starting = l.about
	p, from := c.project(l.project), c.topModal()
	c.await(from)
	c.background(func() update {
		started, err := l.call(p.Host)
		return func() {
			c.starting = ""
			c.release(from)
			switch {
			case !c.leaving && c.askedTrust(p, err, func() { c.launch(l, refused) }, func() { refused(err) }):
			case err != nil:
				refused(err)
			default:
				c.close(from)
				c.carryOut(l.then)
				c.launched[view.TaskID{Project: l.project, Key: started.Task}] = true
				c.showNext(view.Ref{Project: l.project, Ref: started})
			}
			c.quitIfLeaving()
		}
	})
}

// A trustRequest is a refusal for want of trust, with what to do once the operator has answered.
type trustRequest struct {
	host              Host
	digest            string
	trusted, declined func()
}

// askedTrust reports whether err is a want of trust, and if so asks for it.
func (c *console) askedTrust(p Project, err error, trusted, declined func()) bool {
	u, ok := errors.AsType[*config.Untrusted](err)
	if ok {
		c.untrusted = &trustRequest{p.Host, u.Digest, trusted, declined}
		c.openGuarded(modal.Trust(c.env, modal.Untrusted{Path: p.Store.Rel(u.Path), Commands: u.Commands, Confined: u.Confined, Programs: u.Programs}))
	}
	return ok
}

func (c *console) answerTrust(allowed bool) {
	request := c.untrusted
	if !allowed {
		c.close(c.topModal())
		request.declined()
		return
	}
	c.submit(func() error { return request.host.Trust(request.digest) }, request.trusted)
}

// showNext shows a run as soon as the operator is free.
func (c *console) showNext(ref view.Ref) {
	c.upNext = &ref
	c.remember(ref)
}

// remember notes the run that [Run] returns, which is one of the console's own project.
func (c *console) remember(ref view.Ref) {
	if ref.Project == "" {
		c.last = ref
	}
}

func (c *console) showUpNext() {
	if c.upNext != nil && c.free() {
		c.show(*c.upNext)
	}
}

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
