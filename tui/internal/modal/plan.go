package modal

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
	"okstra/tui/internal/view"
)

// The planReader shows one exact plan, and takes the operator's verdict on it.
type planReader struct {
	env  *view.Env
	run  *view.Run
	plan schemas.PlanRecord
	// undecided says that the plan awaited approval when it was opened.
	undecided bool
	at, count int
	window    layout.Pager
	parts     layout.Memo[view.DrawKey, []reading.Tab]
}

func newPlanReader(env *view.Env, r *view.Run) *planReader {
	return &planReader{env: env, run: r, plan: *r.State.Plan(), undecided: r.Needs(run.NeedApproval, "")}
}

func (m *planReader) Wide() bool { return true }

func (m *planReader) Settled() bool {
	plan := m.run.State.Plan()
	return plan == nil || plan.Digest != m.plan.Digest || (m.undecided && !m.run.Needs(run.NeedApproval, ""))
}

func (m *planReader) Actions() []view.Action {
	var actions []view.Action
	leave := view.Closing(m, "close")
	if m.env.CanDecide && m.undecided && !m.env.Superseded(m.run.Ref) {
		leave = view.Closing(m, "later")
		actions = append(actions,
			view.Deciding(keys.Approve, m.approve),
			view.On(keys.Revise, view.Open{Modal: revision(m.env, m.run)}),
			view.On(keys.Reject, view.Open{Modal: rejection(m.env, m.run)}))
	}
	if s := m.run.State; m.env.CanDecide && !m.env.Superseded(m.run.Ref) && s.CheckEdit(m.plan.Digest) == nil {
		actions = append(actions, view.On(keys.EditPlan, view.EditPlan{Run: m.run.Ref, State: s}))
		if address := (run.Command{Verb: run.Address, Digest: m.plan.Digest}); s.Finished && s.Check(address) == nil {
			actions = append(actions, view.On(keys.Address, view.Send{Run: m.run.Ref, Command: address, Then: m.replan()}))
		}
	}
	return append(actions,
		view.OnKey(keys.Sideways, func(key string) { m.turnTo(layout.Cycle(m.at, m.count, key)) }).As("tab"),
		view.OnKey(keys.Pick, func(key string) {
			n, _ := strconv.Atoi(key)
			m.turnTo(max(min(n, m.count)-1, 0))
		}).Hidden(),
		view.OnKey(keys.Move, m.window.Move).As("scroll"),
		leave)
}

// replan starts the next planning run, unless the task takes its next steps by itself.
func (m *planReader) replan() view.Decision {
	ref := m.run.Ref
	if m.env.Task(ref.TaskID()).Chain != nil {
		return nil
	}
	return view.Start{Project: ref.Project, Request: run.Request{Task: ref.Task, Type: ref.Type}}
}

func (m *planReader) turnTo(tab int) { m.at, m.window = tab, layout.Pager{} }

func (m *planReader) Draw(width, height int) view.Page {
	parts := m.parts.Get(view.DrawKey{Width: width, Dark: m.env.Theme.Dark}, func() []reading.Tab { return reading.Plan(m.env.Theme, m.env.Reader(m.run), m.plan, width) })
	m.count = len(parts)
	titles, longest := make([]string, len(parts)), 0
	for i, part := range parts {
		titles[i], longest = part.Title, max(longest, len(part.Lines))
	}
	head := []string{m.env.Theme.Tabs(titles, m.at, width), m.env.Theme.Rule("", width)}
	head = head[:min(len(head), height/2)]
	// Every tab is as high as the longest, so that the box stays put.
	room := min(height-len(head), longest)
	rows := layout.Fill(m.window.Window(parts[m.at].Lines, room), room)
	return view.Page{Title: m.env.T("Plan") + view.Dot + text.Line(m.run.Ref.Task), Aside: m.window.Place(m.env.Language), Rows: append(head, rows...)}
}

// approve asks for a second, different key, which counts only after a pause.
func (m *planReader) approve() view.Decision {
	if refusal := m.run.State.CheckApproval(m.plan.Digest); refusal != nil {
		return m.refuse(refusal)
	}
	words := m.env.Reader(m.run).Words
	d := &dialog{env: m.env, title: m.env.T("Approve this plan?"), moot: m.Settled, unread: true, text: func(width int) []string {
		commands := look.Wrap(m.env.T("It has okstra run no commands."), width)
		if script := report.Plan(m.plan).Commands.Code; script != "" {
			commands = append(look.Wrap(m.env.T("Approving lets okstra run:"), width), view.Bullets(" ", strings.Split(script, "\n"), width)...)
		}
		var edit []string
		if m.plan.Edit != nil {
			edit = append(look.Wrap(m.env.T("Your edit:"), width), view.Bullets(" ", view.Worded(m.plan.Edit.Changes, words), width)...)
		}
		return view.Paragraphs(view.Bullets(m.env.Theme.Warn.Render(look.Alert), view.Worded(m.plan.Warnings, words), width), edit, commands)
	}}
	confirm := view.Send{
		Run: m.run.Ref, Command: run.Command{Verb: run.Approve, Digest: m.plan.Digest},
		Then: view.All{view.Close{Modal: m}, view.Confirm{Words: m.env.T("The plan is approved.")}},
	}
	d.buttons = []view.Action{view.On(keys.Yes, confirm).As("approve"), view.Closing(d, "back")}
	return view.Open{Modal: d, Guarded: true}
}

// refuse says why the plan cannot be approved, and leads to the question that stands in the way.
func (m *planReader) refuse(refusal error) view.Decision {
	i := slices.IndexFunc(m.run.State.Clarifications, schemas.Clarification.Blocking)
	if i < 0 {
		return view.Complain{Err: refusal}
	}
	need := run.NeedFor(m.run.State.Clarifications[i])
	d := &dialog{
		env: m.env, title: m.env.T("The plan cannot be approved yet"),
		text: func(width int) []string { return view.Prose(m.env.Reader(m.run).Words(refusal.Error()), width) },
		moot: func() bool { return !m.run.Needs(need.Kind, need.Question) },
	}
	answer := view.All{view.Close{Modal: d}, view.Attend{Need: need}}
	d.buttons = []view.Action{view.On(keys.Open, answer).As("answer %s", text.Line(need.Question)), view.Closing(d, "back")}
	return view.Open{Modal: d}
}
