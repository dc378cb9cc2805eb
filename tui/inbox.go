package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/tui/internal/modal"
	"okstra/tui/internal/view"
)

// refreshInbox lists the needs anew. Those of the run on screen come first, from its own state, which is the fresher.
func (c *console) refreshInbox(ring bool) {
	var entries []view.Entry
	add := func(ref view.Ref, needs []run.Need) {
		for _, need := range needs {
			entries = append(entries, view.Entry{Run: ref, Need: need})
		}
	}
	var own view.Ref
	if r := c.shown; r != nil && r.Loaded && !c.env.Superseded(r.Ref) {
		own = r.Ref
		add(own, r.State.Needs())
	}
	c.env.Pulls = nil
	for _, task := range c.env.Tasks {
		if task.Watch.Waits() && !slices.ContainsFunc(task.Current(), func(r run.Summary) bool { return len(r.Needs) > 0 }) {
			c.env.Pulls = append(c.env.Pulls, task)
		}
		for _, r := range task.Current() {
			if task.Ref(r) != own && !task.Archived {
				add(task.Ref(r), r.Needs)
			}
		}
	}
	news := false
	for _, e := range entries {
		news = news || !c.announced[e.Key()]
		c.announced[e.Key()] = true
	}
	if c.env.Inbox = entries; news && ring && c.Host != nil {
		c.do(tea.Raw("\a"))
	}
}

// offerNeed opens the next modal of the run on screen, once for each need and visit, when the operator is free.
func (c *console) offerNeed() {
	r := c.shown
	if r == nil || !r.Loaded || c.Host == nil || !c.free() || c.awaited != nil || c.leaving {
		return
	}
	for _, e := range c.env.Inbox {
		if e.Run != r.Ref {
			return
		}
		if !r.offered[e.Key()] && (r.pressing(e.Need) || c.releaseAuto != nil && e.Kind == run.NeedAnswer) {
			c.openGuarded(c.modalFor(e.Need))
			return
		}
	}
}

// letAutoGoOn ends the hold on a chain once no question has followed an answer.
func (c *console) letAutoGoOn() {
	if c.releaseAuto != nil && c.awaited == nil && len(c.modals) == 0 {
		c.releaseAuto()
		c.releaseAuto = nil
	}
}

// pressing reports whether a need is worth interrupting for. A plan waits until nothing else stands before it.
func (r *shownRun) pressing(need run.Need) bool {
	if need.Kind == run.NeedApproval {
		return !r.Live() && r.State.CheckApproval("") == nil
	}
	// What can wait has interrupted once, in the run that asked it.
	question, _ := r.State.Clarification(need.Question)
	return need.Blocking || r.Live() && !question.Inherited || need.Kind == run.NeedTeardown
}

// modalFor returns the modal for a need of the run on screen, which then no longer opens by itself.
func (c *console) modalFor(need run.Need) view.View {
	c.shown.offered[view.Entry{Run: c.shown.Ref, Need: need}.Key()] = true
	return modal.For(c.env, c.shown.Run, need)
}

// take goes to the run of an entry and opens its modal.
func (c *console) take(e view.Entry) {
	if c.shown == nil || c.shown.Ref != e.Run {
		c.show(e.Run)
	}
	c.shown.wanted, c.walk.seen[e.Key()], c.walk.onward = &e.Need, true, false
	c.openWanted()
}

func (c *console) openWanted() {
	if r, need := c.shown, c.shown.wanted; need != nil && r.Loaded {
		switch r.wanted = nil; {
		case !r.Needs(need.Kind, need.Question):
			c.stepOn()
		case c.walk != nil && len(c.walk.seen) > 1: // the key that sent the last answer may still be down
			c.openGuarded(c.modalFor(*need))
		default:
			c.open(c.modalFor(*need))
		}
	}
}

// A walk goes through the inbox, from each decision that is made to the next. It ends with one that is put off.
type walk struct {
	seen map[view.EntryKey]bool
	// onward is set while the latest entry to be shown has been dealt with.
	onward bool
}

func (c *console) stepOn() {
	if c.walk != nil {
		c.walk.onward = true
	}
}

// decided notes a command that the host has taken. The inbox may list its need for a moment longer.
func (c *console) decided(d view.Send) {
	if c.walk != nil {
		c.walk.seen[view.Entry{Run: d.Run, Need: run.Need{Kind: run.NeedAnswer, Question: d.Command.Question}}.Key()] = true
		c.stepOn()
	}
}

// walkOn takes the next entry once the operator is free.
func (c *console) walkOn() {
	w, r := c.walk, c.shown
	if w == nil || c.awaited != nil || c.starting != "" || c.upNext != nil || r != nil && r.wanted != nil && r.Fault == "" {
		return
	}
	if !c.free() {
		w.onward = false
		return
	}
	i := slices.IndexFunc(c.env.Inbox, func(e view.Entry) bool { return !w.seen[e.Key()] })
	if !w.onward || i < 0 {
		c.walk = nil
		return
	}
	c.take(c.env.Inbox[i])
	c.walkOn()
}
