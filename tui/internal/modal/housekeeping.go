package modal

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"okstra/internal/list"
	"okstra/internal/text"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// The renaming modal takes another key for a task.
type renaming struct {
	env  *view.Env
	task view.TaskID
	line *field.Line
}

// Rename asks for a task's new key.
func Rename(env *view.Env, task view.TaskID) view.View {
	m := &renaming{env: env, task: task, line: field.NewLine()}
	m.line.Set(task.Key)
	return m
}

func (m *renaming) Field() field.Field   { return m.line }
func (m *renaming) Typed() view.Decision { return nil }

func (m *renaming) Actions() []view.Action {
	return []view.Action{view.On(keys.Send, view.Rename{Task: m.task, To: m.line.Value()}).As("rename"), view.Closing(m, "back")}
}

func (m *renaming) Draw(width, _ int) view.Page {
	t := m.env.Theme
	line, column := m.line.Draw(t.Dim.Render(t.T("<group>/<id>, or an id in the same group")), width-2)
	rows := append([]string{t.Accent.Render("┃") + " " + line, ""}, look.Wrap(t.Dim.Render(t.T("Its branches and worktrees keep their names.")), width)...)
	return view.Page{Title: t.T("Rename %s", text.Line(m.task.String())), Rows: rows, Cursor: &tea.Position{X: 2 + column}}
}

// Delete is the decision to name what deleting a task would lose, and then to ask.
func Delete(env *view.Env, task view.TaskID) view.Decision {
	return view.Losses{Task: task, Then: func(losses []string) view.Decision {
		d := &dialog{env: env, title: env.T("Delete %s?", text.Line(task.String())), unread: true, text: func(width int) []string {
			return view.Paragraphs(
				look.Wrap(env.T("This is removed for good:"), width),
				view.Bullets(" "+env.Theme.Bad.Render(look.Failed), view.Worded(losses, env.Stored), width),
				look.Wrap(env.Theme.Dim.Render(env.T("Nothing changes on a remote. To only hide the task, archive it with %s.", keys.Archive)), width))
		}}
		d.buttons = []view.Action{view.On(keys.Yes, view.Delete{Task: task}).As("delete"), view.Closing(d, "keep it")}
		return view.Open{Modal: d, Guarded: true}
	}}
}

// Quit offers to stop the runs that would go on without the console.
type Quit struct {
	env   *view.Env
	live  []view.Run
	pager layout.Pager
}

// NewQuit returns the modal for those runs.
func NewQuit(env *view.Env, live []view.Run) *Quit { return &Quit{env: env, live: live} }

func (m *Quit) Actions() []view.Action {
	return []view.Action{
		view.On(keys.Detach, view.Leave{}), view.On(keys.Cancel, view.Leave{Stop: true}),
		view.OnKey(keys.Move, m.pager.Move).Hidden(), view.Closing(m, "stay"),
	}
}

func (m *Quit) Draw(width, height int) view.Page {
	rows := list.Map(m.live, func(r view.Run) string { return m.env.Theme.Accent.Render(look.Live) + " " + m.env.RunTitle(r.Ref) })
	advice := m.env.T("Runs go on without the console, and `okstra` shows them again. Stopping keeps every finished result, for `okstra resume`.")
	rows = slices.Concat(rows, []string{""}, look.Wrap(advice, width))
	rows = m.pager.Window(rows, height)
	return view.Page{Title: m.env.N(len(m.live), "Quit with %d live run?", "Quit with %d live runs?"), Aside: m.pager.Place(m.env.Language), Rows: rows}
}
