package modal

import (
	"slices"

	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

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
