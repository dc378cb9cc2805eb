package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
)

// The inbox holds what waits for the operator, in every task.
type inbox struct {
	entries []entry
	// known has rung the bell already.
	known map[needKey]bool
}

type entry struct {
	ref run.Ref
	run.Need
}

type needKey struct {
	ref      run.Ref
	kind     run.NeedKind
	question string
}

func (e entry) key() needKey { return needKey{e.ref, e.Kind, e.Question} }

// refreshInbox lists the needs anew. Those of the run on screen come first, from its own state, which is the fresher.
func (c *console) refreshInbox(ring bool) {
	var entries []entry
	add := func(ref run.Ref, needs []run.Need) {
		for _, need := range needs {
			entries = append(entries, entry{ref, need})
		}
	}
	var own run.Ref
	if r := c.shown; r != nil && r.loaded && !c.superseded(r.ref) {
		own = r.ref
		add(own, r.state.Needs())
	}
	for _, task := range c.tasks {
		for _, r := range task.Current() {
			if r.Ref != own {
				add(r.Ref, r.Needs)
			}
		}
	}
	news := false
	for _, e := range entries {
		news = news || !c.inbox.known[e.key()]
		c.inbox.known[e.key()] = true
	}
	if c.inbox.entries = entries; news && ring && c.Host != nil {
		c.do(tea.Raw("\a"))
	}
}

// needsYou words the size of the inbox for a header.
func (c *console) needsYou() string {
	switch n := len(c.inbox.entries); n {
	case 0:
		return ""
	case 1:
		return c.theme.Warn.Render("1 needs you")
	default:
		return c.theme.Warn.Render(tally(n, "need you"))
	}
}

// offerNeed opens the next modal of the run on screen, once for each need and visit, when the operator is free.
func (c *console) offerNeed() {
	r := c.shown
	if r == nil || !r.loaded || c.Host == nil || !c.free() || c.awaited != nil || c.leaving {
		return
	}
	for _, e := range c.inbox.entries {
		if e.ref != r.ref {
			return
		}
		if !r.offered[e.key()] && r.pressing(e.Need) {
			c.openGuarded(r.modalFor(e.Need))
			return
		}
	}
}

// pressing reports whether a need is worth interrupting for. A plan waits until nothing else stands before it.
func (r *runScreen) pressing(need run.Need) bool {
	if need.Kind == run.NeedApproval {
		return !r.live() && r.state.CheckApproval("") == nil
	}
	return need.Blocking || r.live()
}

func (r *runScreen) needs(kind run.NeedKind, question string) bool {
	return slices.ContainsFunc(r.state.Needs(), func(n run.Need) bool { return n.Kind == kind && n.Question == question })
}

func (r *runScreen) modalFor(need run.Need) view {
	r.offered[entry{r.ref, need}.key()] = true
	switch need.Kind {
	case run.NeedApproval:
		return newPlanReader(r)
	case run.NeedTeardown:
		return r.teardownModal()
	default:
		question, _ := r.state.Clarification(need.Question)
		return newQuestionModal(r, question)
	}
}

// take goes to the run of an entry and opens its modal.
func (c *console) take(e entry) {
	if c.shown == nil || c.shown.ref != e.ref {
		c.show(e.ref)
	}
	c.shown.wanted = &e.Need
	c.shown.openWanted()
}

func (r *runScreen) openWanted() {
	if need := r.wanted; need != nil && r.loaded {
		if r.wanted = nil; r.needs(need.Kind, need.Question) {
			r.open(r.modalFor(*need))
		}
	}
}

type inboxModal struct {
	*console
	list layout.List
	// selected keeps the selection on its entry when others come and go.
	selected needKey
}

func (m *inboxModal) wide() bool { return len(m.inbox.entries) > 0 }

func (m *inboxModal) actions() []action {
	entries := m.inbox.entries
	if len(entries) == 0 {
		return []action{m.closing(m, "close")}
	}
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.key() == m.selected }); i >= 0 {
		m.list.At = i
	}
	m.list.Resize(len(entries))
	m.selected = entries[m.list.At].key()
	return []action{
		on(keys.Open, func() {
			m.close(m)
			m.take(entries[m.list.At])
		}),
		onKey(keys.Move, func(key string) {
			m.list.Move(key)
			m.selected = entries[m.list.At].key()
		}).shownIf(len(entries) > 1),
		m.closing(m, "close"),
	}
}

func (m *inboxModal) draw(width, height int) page {
	entries := m.inbox.entries
	if len(entries) == 0 {
		return page{title: "Inbox", rows: []string{m.theme.Dim.Render("Nothing needs you.")}}
	}
	var rows []string
	for i := range m.list.Window(len(entries), max(height/2, 1)) {
		e, selected := entries[i], i == m.list.At
		mark, weight := m.theme.Dim.Render(look.Waiting), ""
		if e.Blocking {
			mark, weight = m.theme.Status(schemas.AwaitingInput).String(), m.theme.Warn.Render("blocking")
		}
		where := m.picked(text.Line(e.ref.Task), selected) + m.theme.Dim.Render(dot+join(text.Line(e.ref.Type), text.Line(e.Question)))
		rows = append(rows, look.Spread(m.pointed(selected)+mark+" "+where, weight, width), "    "+text.Line(e.Title))
	}
	return page{title: "Inbox", aside: m.needsYou(), rows: rows}
}
