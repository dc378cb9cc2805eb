package modal

import (
	"slices"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// FixType is the task type that mends findings.
const FixType = "fix"

type mend struct {
	env      *view.Env
	run      *view.Run
	findings []schemas.Finding
	ticked   []bool
	list     layout.List
}

// Mend hands some of a run's findings to a new fix. There is at least one, and those that chosen names begin ticked.
func Mend(env *view.Env, r *view.Run, findings []schemas.Finding, chosen func(schemas.Finding) bool) view.View {
	m := &mend{env: env, run: r, findings: findings}
	for _, f := range findings {
		m.ticked = append(m.ticked, chosen(f))
	}
	m.list.Resize(len(findings))
	m.list.At = max(slices.Index(m.ticked, true), 0)
	return m
}

func (m *mend) Actions() []view.Action {
	var chosen []schemas.Finding
	for i, f := range m.findings {
		if m.ticked[i] {
			chosen = append(chosen, f)
		}
	}
	start := view.Deciding(keys.Open, func() view.Decision {
		if len(chosen) == 0 {
			return view.Say{Words: m.env.T("Tick a finding first, with space.")}
		}
		request := run.Request{Type: FixType, Brief: report.Brief(chosen), Workers: m.run.State.Request.Workers, Language: m.run.State.Request.Language}
		return view.All{view.Close{Modal: m}, view.Start{Project: m.run.Ref.Project, Request: request}}
	})
	return []view.Action{
		start.As("fix %s", m.env.N(len(chosen), "%d finding", "%d findings")),
		view.Do(keys.Tick, func() { m.ticked[m.list.At] = !m.ticked[m.list.At] }),
		view.OnKey(keys.Move, m.list.Move).ShownIf(len(m.findings) > 1),
		view.Closing(m, "back"),
	}
}

func (m *mend) Draw(width, height int) view.Page {
	t := m.env.Theme
	var rows []string
	for i := range m.list.Window(len(m.findings), max(height/2, 1)) {
		f, selected := m.findings[i], i == m.list.At
		label := t.Pointed(selected) + t.Checkbox(m.ticked[i]) + " " + t.Picked(text.Line(f.ID+" "+f.Title), selected)
		rows = append(rows, look.Spread(label, t.Dim.Render(t.Name("schemas.Severity", string(f.Severity))), width))
	}
	about := t.T("A new task mends them, from your last commit. Nothing is pushed unasked.")
	if body, _ := run.Body[struct{ BeforeFix string }](m.run.State); body.BeforeFix != "" {
		about += " " + t.T("First %s.", m.env.Reader(m.run).Words(body.BeforeFix))
	}
	return view.Page{Title: t.T("Hand to fix"), Rows: view.Paragraphs(rows, view.Prose(about, width))}
}

type followUps struct {
	env  *view.Env
	run  *view.Run
	list layout.List
}

// FollowUps makes tasks of a report's follow-ups.
func FollowUps(env *view.Env, r *view.Run) view.View { return &followUps{env: env, run: r} }

func (m *followUps) Settled() bool { return len(m.run.State.Outcome.FollowUps) == 0 }

func (m *followUps) adopted(f schemas.FollowUp) bool {
	return slices.ContainsFunc(m.env.Tasks, func(t view.Task) bool { return t.Project == m.run.Ref.Project && t.Key == f.Task })
}

func (m *followUps) Actions() []view.Action {
	followUps := m.run.State.Outcome.FollowUps
	m.list.Resize(len(followUps))
	f := followUps[m.list.At]
	return []view.Action{
		view.On(keys.Open, view.Adopt{Project: m.run.Ref.Project, FollowUp: f}).As("make it a task").ShownIf(!m.adopted(f)),
		view.OnKey(keys.Move, m.list.Move).ShownIf(len(followUps) > 1),
		view.Closing(m, "close"),
	}
}

func (m *followUps) Draw(width, height int) view.Page {
	followUps := m.run.State.Outcome.FollowUps
	var rows []string
	for i := range m.list.Window(len(followUps), max(height/2, 1)) {
		f, mark, note := followUps[i], m.env.Theme.Status(""), ""
		if m.adopted(f) {
			mark, note = m.env.Theme.Status(schemas.Completed), m.env.Theme.Dim.Render(m.env.T("is a task"))
		}
		rows = append(rows, look.Spread(m.env.Theme.Pointed(i == m.list.At)+mark.String()+" "+m.env.Theme.Picked(text.Line(f.Title), i == m.list.At), note, width))
	}
	f := followUps[m.list.At]
	about := append([]string{m.env.Theme.Dim.Render(view.Join(text.Line(f.Task), text.Line(f.Type), text.Line(string(f.Origin))))}, view.Prose(f.Brief, width)...)
	return view.Page{Title: m.env.T("Follow-ups"), Rows: view.Paragraphs(rows, about)}
}
