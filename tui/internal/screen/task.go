package screen

import (
	"fmt"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// The task screen lists the runs of one task. Each opens on its report.
type taskScreen struct {
	env  *view.Env
	id   view.TaskID
	list layout.List
}

func newTask(env *view.Env, task view.Task) *taskScreen {
	return &taskScreen{env: env, id: task.ID(), list: layout.List{At: len(task.Runs)}}
}

func (s *taskScreen) Actions() []view.Action {
	task := s.env.Task(s.id)
	if s.list.Resize(len(task.Runs)); len(task.Runs) == 0 {
		return stepActions(s.env, s.id, task.Next())
	}
	selected := task.Runs[s.list.At]
	actions := append([]view.Action{view.On(keys.Open, view.Show{Run: task.Ref(selected)})}, actionsAfter(s.env, task.Ref(selected), selected)...)
	return append(actions, view.OnKey(keys.Move, s.list.Move).ShownIf(len(task.Runs) > 1))
}

func (s *taskScreen) Draw(width, height int) view.Page {
	task := s.env.Task(s.id)
	var rows []string
	if height >= view.RoomyHeight || len(task.Runs) == 0 || task.Fault != "" {
		rows = append(details(s.env, task, width-2), "")
	}
	for i := range s.list.Window(len(task.Runs), height-len(rows)) {
		rows = append(rows, s.row(task.Runs[i], i == s.list.At, width-2))
	}
	return view.Page{
		Title: s.env.RunTitle(view.Ref{Project: s.id.Project, Ref: run.Ref{Task: s.id.Key}}), Rows: layout.Inset(rows, width),
		Aside: view.Join(s.env.N(len(task.Runs), "%d run", "%d runs"), s.env.Cost(task.Usage()), s.env.NeedsYou()),
	}
}

func (s *taskScreen) row(r run.Summary, selected bool, width int) string {
	const typeWidth = len("implementation-option-selection #10")
	glyph, outcome := s.env.Theme.Status(r.Status), standingOf(s.env.Theme, r)
	if r.Status == schemas.Completed && r.Verdict != "" {
		outcome = text.Line(s.env.Stored(r.Verdict))
	}
	name := s.env.Theme.Picked(fmt.Sprintf("%s #%d", text.Line(r.Type), r.Seq), selected)
	left := s.env.Theme.Pointed(selected) + glyph.String() + " " + look.Pad(name, typeWidth) + " " + glyph.Style.Render(outcome)
	if width < view.ModalWidth {
		return left
	}
	return look.Spread(left, s.env.Theme.Dim.Render(s.env.Cost(r.Usage)+look.PadLeft(s.env.When(r.Started), whenWidth)), width)
}
