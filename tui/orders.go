package tui

import (
	"cmp"
	"errors"
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
)

// order gives a command to a run, and then calls done.
func (c *console) order(ref run.Ref, command run.Command, done func()) {
	c.background(func() step {
		err := c.Host.Send(c.ctx, ref, command)
		return func() {
			if errors.Is(err, run.ErrAlreadyDone) || !c.complain(err) {
				done()
			}
		}
	})
}

// decide sends a modal's decision. The modal stays, with all that was typed, until the host has taken it.
func (c *console) decide(modal view, ref run.Ref, command run.Command, done func()) {
	c.awaited = modal
	c.background(func() step {
		err := c.Host.Send(c.ctx, ref, command)
		return func() {
			c.awaited = nil
			if errors.Is(err, run.ErrAlreadyDone) || !c.complain(err) {
				c.close(modal)
				done()
			}
		}
	})
}

// A launch asks the host for a run.
type launch struct {
	about string
	call  func() (run.Ref, error)
	// done is called before the run is shown.
	done func()
}

func (c *console) starter(request run.Request) launch {
	return launch{
		about: "Starting " + cmp.Or(text.Line(request.Type), "the next step") + "…",
		call:  func() (run.Ref, error) { return c.Host.Start(c.ctx, request) },
	}
}

func (c *console) resumer(ref run.Ref) launch {
	return launch{
		about: "Resuming " + text.Line(ref.String()) + "…",
		call:  func() (run.Ref, error) { return ref, c.Host.Resume(c.ctx, ref) },
	}
}

// launch shows the run once the host has it, after asking for trust if need be. Any refusal goes to refused.
func (c *console) launch(l launch, refused func(error)) {
	if c.starting != "" {
		return // a key that is held down must not pay for a second run
	}
	c.starting = l.about
	c.background(func() step {
		ref, err := l.call()
		return func() {
			c.starting = ""
			switch {
			case !c.leaving && c.askedTrust(err, func() { c.launch(l, refused) }, func() { refused(err) }):
			case err != nil:
				refused(err)
			default:
				if l.done != nil {
					l.done()
				}
				c.upNext, c.last = &ref, ref
			}
			if c.leaving {
				c.leaving = false
				c.quit()
			}
		}
	})
}

// launching is the action that launches from inside the console, which a refusal does not end.
func (c *console) launching(binding keys.Binding, label string, l launch) action {
	return on(binding, func() { c.launch(l, func(err error) { c.complain(err) }) }).as(label)
}

// nextStep offers what follows a run of a task: to finish it, or the step that it names.
func (c *console) nextStep(r run.Summary) []action {
	switch {
	case c.Host == nil || r.Status == schemas.Running || r.Status == "":
		return nil
	case !r.Finished:
		return []action{c.launching(keys.Next, "resume", c.resumer(r.Ref))}
	case r.Next.Status == schemas.NextTerminal || r.Next.Phase == schemas.Done || c.superseded(r.Ref):
		return nil
	default:
		label := "start " + cmp.Or(text.Line(r.Next.Phase), "the next step")
		held := slices.ContainsFunc(r.Needs, func(n run.Need) bool { return n.Blocking })
		return []action{c.launching(keys.Next, label, c.starter(run.Request{Task: r.Task})).shownIf(!held)}
	}
}

// taskStep is the next step of a task, which may not have run yet.
func (c *console) taskStep(task store.Task) []action {
	if latest, ok := task.Latest(); ok || c.Host == nil {
		return c.nextStep(latest)
	}
	label := "start " + cmp.Or(text.Line(task.Suggested), "the task")
	return []action{c.launching(keys.Next, label, c.starter(run.Request{Task: task.Key}))}
}

// superseded reports whether a later run of its task has taken over from ref.
func (c *console) superseded(ref run.Ref) bool {
	runs := c.task(ref.Task).Runs
	for i, r := range runs {
		if r.Ref == ref {
			return i < len(runs)-1 && r.Status != schemas.Running
		}
	}
	return false
}

func (c *console) followChained() {
	c.do(func() tea.Msg {
		for chained := c.Host.Chained(); ; {
			select {
			case ref, ok := <-chained:
				if !ok {
					return nil
				}
				c.post(step(func() { c.chain(ref) }))
			case <-c.following.Done():
				return nil
			}
		}
	})
}

// chain goes along to a run that the host started by itself, if the operator is looking at that task.
func (c *console) chain(ref run.Ref) {
	if (c.shown != nil && c.shown.ref.Task == ref.Task) || (c.upNext != nil && c.upNext.Task == ref.Task) {
		c.upNext, c.last = &ref, ref
	} else {
		c.confirm(text.Line(ref.String()) + " has started.")
	}
}

func (c *console) showUpNext() {
	if c.upNext != nil && c.free() {
		c.show(*c.upNext)
	}
}

// The startScreen is there while the host starts the run that the console was opened for.
type startScreen struct{ *console }

func (startScreen) actions() []action { return nil }

func (s startScreen) draw(int, int) page {
	if s.Resume != nil {
		return page{title: s.runTitle(*s.Resume)}
	}
	return page{title: s.runTitle(run.Ref{Task: s.Start.Task, Type: s.Start.Type})}
}
