package tui

import (
	"slices"
	"strconv"
	"strings"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
)

// The planReader shows one exact plan, and takes the operator's verdict on it.
type planReader struct {
	*runScreen
	plan schemas.PlanRecord
	// undecided says that the plan awaited approval when it was opened.
	undecided bool
	at, count int
	window    layout.Pager
	parts     layout.Memo[drawKey, []reading.Tab]
}

func newPlanReader(r *runScreen) *planReader {
	return &planReader{runScreen: r, plan: *r.state.Plan(), undecided: r.needs(run.NeedApproval, "")}
}

func (m *planReader) wide() bool { return true }

func (m *planReader) settled() bool {
	plan := m.state.Plan()
	return plan == nil || plan.Digest != m.plan.Digest || (m.undecided && !m.needs(run.NeedApproval, ""))
}

func (m *planReader) actions() []action {
	var actions []action
	leave := "close"
	if m.Host != nil && m.undecided && !m.superseded(m.ref) {
		leave = "later"
		actions = append(actions,
			on(keys.Approve, m.approve),
			on(keys.Revise, func() { m.openObjection(schemas.AsRequestRevision) }),
			on(keys.Reject, func() { m.openObjection(schemas.AsReject) }))
	}
	return append(actions,
		onKey(keys.Sideways, func(key string) { m.turnTo(layout.Cycle(m.at, m.count, key)) }).as("tab"),
		onKey(keys.Pick, func(key string) {
			n, _ := strconv.Atoi(key)
			m.turnTo(max(min(n, m.count)-1, 0))
		}).hidden(),
		onKey(keys.Move, m.window.Move).as("scroll"),
		m.closing(m, leave))
}

func (m *planReader) turnTo(tab int) { m.at, m.window = tab, layout.Pager{} }

func (m *planReader) draw(width, height int) page {
	parts := m.parts.Get(drawKey{width: width, dark: m.theme.Dark}, func() []reading.Tab { return reading.Plan(m.theme, m.plan, width) })
	m.count = len(parts)
	titles, longest := make([]string, len(parts)), 0
	for i, part := range parts {
		titles[i], longest = part.Title, max(longest, len(part.Lines))
	}
	head := []string{m.tabs(titles, m.at, width), m.rule("", width)}
	head = head[:min(len(head), height/2)]
	// Every tab is as high as the longest, so that the box stays put.
	room := min(height-len(head), longest)
	rows := layout.Fill(m.window.Window(parts[m.at].Lines, room), room)
	return page{title: "Plan" + dot + text.Line(m.ref.Task), aside: m.window.Place(), rows: append(head, rows...)}
}

// approve asks for a second, different key, which counts only after a pause.
func (m *planReader) approve() {
	if refusal := m.state.CheckApproval(m.plan.Digest); refusal != nil {
		m.refuse(refusal)
		return
	}
	d := &dialog{title: "Approve this plan?", moot: m.settled, unread: true, text: func(width int) []string {
		commands := look.Wrap("It has okstra run no commands.", width)
		if script := report.Plan(m.plan).Commands.Code; script != "" {
			commands = append(look.Wrap("Approving lets okstra run:", width), bullets(" ", strings.Split(script, "\n"), width)...)
		}
		return paragraphs(bullets(m.theme.Warn.Render(look.Alert), m.plan.Warnings, width), commands)
	}}
	confirm := func() {
		m.decide(d, m.ref, run.Command{Verb: run.Approve, Digest: m.plan.Digest}, func() {
			m.close(m)
			m.confirm("The plan is approved.")
		})
	}
	d.buttons = []action{on(keys.Yes, confirm).as("approve"), m.closing(d, "back")}
	m.openGuarded(d)
}

// refuse says why the plan cannot be approved, and leads to the question that stands in the way.
func (m *planReader) refuse(refusal error) {
	i := slices.IndexFunc(m.state.Clarifications, schemas.Clarification.Blocking)
	if i < 0 {
		m.complain(refusal)
		return
	}
	need := run.NeedFor(m.state.Clarifications[i])
	d := &dialog{
		title: "The plan cannot be approved yet",
		text:  func(width int) []string { return prose(refusal.Error(), width) },
		moot:  func() bool { return !m.needs(need.Kind, need.Question) },
	}
	answer := func() {
		m.close(d)
		m.open(m.modalFor(need))
	}
	d.buttons = []action{on(keys.Open, answer).as("answer " + text.Line(need.Question)), m.closing(d, "back")}
	m.open(d)
}
