package tui

import (
	"errors"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// carryOut does what a view has decided. It is the only way from a key to anything outside that view.
func (c *console) carryOut(decision view.Decision) {
	switch d := decision.(type) {
	case nil:
	case view.All:
		for _, each := range d {
			c.carryOut(each)
		}
	case view.Push:
		c.push(d.Screen)
	case view.Back:
		c.back()
	case view.Open:
		if d.Guarded {
			c.openGuarded(d.Modal)
		} else {
			c.open(d.Modal)
		}
	case view.Close:
		c.close(d.Modal)
	case view.Say:
		c.flash = d.Words
	case view.Confirm:
		c.confirm(d.Words)
	case view.Complain:
		c.complain(d.Err)
	case view.Show:
		c.show(d.Run)
		c.shown.at = d.At
	case view.Attend:
		c.open(c.modalFor(d.Need))
	case view.Take:
		c.walk = &walk{seen: map[view.EntryKey]bool{}}
		c.take(d.Entry)
	case view.NewTask:
		c.openForm()
	case view.DropForm:
		c.dropForm()
	case view.Type:
		c.paste(d.Text)
	case view.Quit:
		c.quit()
	case view.ReadDiff:
		c.readDiff(d)
	case view.ReadLog:
		c.readLog(d)
	case view.ReadReplies:
		c.readReplies(d.Task)
	case view.Search:
		c.search(d)
	case view.EditText:
		c.editText(d.Area)
	case view.EditCode:
		c.editCode(d)
	case view.EditPlan:
		c.editPlan(d)
	case view.Copy:
		c.copyText(d)
	case view.Browse:
		c.browse(d.Run)
	default:
		c.handToHost(decision)
	}
}

func (c *console) handToHost(decision view.Decision) {
	refused := func(err error) { c.complain(err) }
	switch d := decision.(type) {
	case view.Send:
		host := c.project(d.Run.Project).Host
		if d.Command.Verb == run.Answer && c.releaseAuto == nil && c.env.Task(d.Run.TaskID()).Chain != nil {
			c.releaseAuto = host.HoldAuto(d.Run.Task)
		}
		c.submit(func() error { return host.Send(c.ctx, d.Run.Ref, d.Command) }, func() {
			delete(c.env.Drafts, d.Draft)
			c.decided(d)
			c.carryOut(d.Then)
		})
	case view.Start:
		c.launch(c.starter(d), refused)
	case view.Resume:
		c.launch(c.resumer(d.Run), refused)
	case view.Preview:
		c.preview(d)
	case view.Suggest:
		c.suggest(d)
	case view.Adopt:
		host := c.project(d.Project).Host
		c.call(func() error { return host.Adopt(d.FollowUp) }, func() {})
	case view.Check:
		c.check()
	case view.Shell:
		c.openShell(d)
	case view.TakeOver:
		c.takeOver(d)
	case view.Ask:
		c.ask(d)
	case view.Auto:
		c.auto(d)
	case view.Follow:
		c.followPulls(d)
	case view.Enqueue:
		c.enqueue(d)
	case view.Dequeue:
		c.dequeue(d.Task)
	case view.Shift:
		c.shift(d)
	case view.StartQueued:
		c.startQueued(d.Task)
	case view.Always:
		c.call(func() error { return c.Host.AlwaysTeardown(d.Teardown) }, func() {
			c.confirm(c.env.T("Saved in your config as teardown: %s.", d.Teardown))
		})
	case view.Archive:
		c.archive(d)
	case view.Rename:
		c.rename(d)
	case view.Losses:
		c.losses(d)
	case view.Delete:
		c.deleteTask(d.Task)
	case view.Trust:
		c.answerTrust(d.Allowed)
	case view.Leave:
		if d.Stop {
			c.stopAndQuit()
		} else {
			c.do(tea.Quit)
		}
	default:
		panic(fmt.Sprintf("the console cannot carry out a %T", decision))
	}
}

// call asks something of a host in the background, and then shows its refusal or calls done.
func (c *console) call(ask func() error, done func()) { c.callFor(nil, ask, done) }

// submit is like call for the decision of the top modal, if there is one. That takes no keys
// meanwhile and closes only once the host has agreed, so that a refusal loses nothing that was typed.
func (c *console) submit(ask func() error, done func()) {
	from := c.topModal()
	c.callFor(from, ask, func() {
		c.close(from)
		done()
	})
}

func (c *console) callFor(from view.View, ask func() error, done func()) {
	c.await(from)
	c.calls++
	c.background(func() update {
		err := ask()
		return func() {
			c.calls--
			if c.release(from); errors.Is(err, run.ErrAlreadyDone) || !c.complain(err) {
				done()
				c.quitIfLeaving()
			} else {
				c.leaving = false // the refusal is to be read
			}
		}
	})
}

func (c *console) await(from view.View) {
	if from != nil {
		c.awaited = from
	}
}

func (c *console) release(from view.View) {
	if c.awaited == from {
		c.awaited = nil
	}
}

// complain shows err whole, over whatever is on screen, and reports whether there was one.
func (c *console) complain(err error) bool {
	if err != nil {
		c.open(modal.Error(c.env, err))
	}
	return err != nil
}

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
