// Package modal holds the boxes that open over a screen. Each is a [view.View].
package modal

import (
	"slices"
	"strings"

	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
	"okstra/internal/text"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/view"
)

// A dialog is a modal of a text to read and a few buttons.
type dialog struct {
	env     *view.Env
	title   string
	text    func(width int) []string
	buttons []view.Action
	// moot, if set, says when the dialog has lost its point.
	moot          func() bool
	broad, docked bool
	// unread holds the first button back until the end of the text has been on screen.
	unread bool
	pager  layout.Pager
}

func (d *dialog) Settled() bool { return d.moot != nil && d.moot() }
func (d *dialog) Wide() bool    { return d.broad }
func (d *dialog) Docked() bool  { return d.docked }

// Buttons come first, since one may share a letter with scrolling.
func (d *dialog) Actions() []view.Action {
	if d.unread {
		return append([]view.Action{view.OnKey(keys.Move, d.pager.Move).As("read to the end first")}, d.buttons[1:]...)
	}
	return append(slices.Clip(d.buttons), view.OnKey(keys.Move, d.pager.Move).As("scroll").ShownIf(d.pager.Scrolls()))
}

func (d *dialog) Draw(width, height int) view.Page {
	rows := d.pager.Window(d.text(width), height)
	d.unread = d.unread && !d.pager.AtEnd()
	return view.Page{Title: d.title, Aside: d.pager.Place(d.env.Language), Rows: rows}
}

// Notice returns a modal of a text to read, with one thing to go on with, and any others.
func Notice(env *view.Env, title lang.Key, text func(width int) []string, label lang.Key, then view.Decision, others ...view.Action) view.View {
	d := &dialog{env: env, title: env.T(title), text: text}
	d.buttons = slices.Concat([]view.Action{view.On(keys.Send, then).As(label)}, others, []view.Action{view.Closing(d, "back")})
	return d
}

// Error shows err whole.
func Error(env *view.Env, err error) view.View {
	d := &dialog{env: env, title: look.Failed + " " + env.T("Not done"), text: func(width int) []string { return view.Prose(env.Stored(err.Error()), width) }}
	d.buttons = []view.Action{view.On(keys.Open, view.Close{Modal: d}).Hidden(), view.Closing(d, "close")}
	return d
}

// Untrusted are the commands of the config at Path. Confined says that its checks would run in a sandbox, and Programs that it names others which would not.
type Untrusted struct {
	Path               string
	Commands           []string
	Confined, Programs bool
}

// Trust asks whether a config's commands may run.
func Trust(env *view.Env, u Untrusted) view.View {
	path := u.Path
	how := env.T("%s has okstra run these, with your permissions:", path)
	if u.Confined && u.Programs {
		how = env.T("%s has okstra run these. Checks and the set-up run in the sandbox, but providers and MCP servers may have your permissions:", path)
	} else if u.Confined {
		how = env.T("%s has okstra run these, in the sandbox:", path)
	}
	return &dialog{
		env: env, title: env.T("Trust this project's commands?"), unread: true,
		text: func(width int) []string {
			return view.Paragraphs(
				view.Prose(how, width),
				view.Bullets(" ", u.Commands, width),
				look.Wrap(env.Theme.Dim.Render(env.T("You are asked again whenever they change.")), width))
		},
		buttons: []view.Action{
			view.On(keys.Yes, view.Trust{Allowed: true}).As("trust and go on"),
			view.On(keys.Back, view.Trust{}).As("do not run"),
		},
	}
}

// For returns the modal in which a need of r is decided.
func For(env *view.Env, r *view.Run, need run.Need) view.View {
	switch need.Kind {
	case run.NeedApproval:
		return newPlanReader(env, r)
	case run.NeedTeardown:
		return teardown(env, r)
	default:
		q, _ := r.State.Clarification(need.Question)
		if strings.HasPrefix(q.Key, matrix.QuestionKey) {
			return &picked{question: newQuestion(env, r, q)}
		}
		return newQuestion(env, r, q)
	}
}

// Help lists the keys of the screen that has these actions, and then every key. It takes two columns on a screen that is wide.
func Help(env *view.Env, here func() []view.Action, wide bool) view.View {
	d := &dialog{env: env, title: env.T("Keys"), text: func(width int) []string { return help(env.Theme, here(), width) }, broad: wide}
	done := view.Close{Modal: d}
	d.buttons = []view.Action{view.On(keys.Help, done).Hidden(), view.On(keys.Quit, done).Hidden(), view.Closing(d, "close")}
	return d
}

// help draws the table of keys, in two columns where there is room.
func help(t look.Theme, here []view.Action, width int) []string {
	const keyColumn, gutter = 13, 2
	columns := make([][]string, 1)
	if width > view.ModalWidth {
		columns, width = make([][]string, 2), width/2
	}
	column := &columns[0]
	var entries []keys.Entry
	for i, a := range here {
		entry := keys.Table[a.Binding]
		if entry.Section = ""; i == 0 {
			entry.Section = lang.Key("On this screen")
		}
		entries = append(entries, entry)
	}
	entries = append(entries, keys.Table[:]...)
	for i, entry := range entries {
		if entry.Section != "" {
			column = &columns[i*len(columns)/len(entries)]
			*column = view.Paragraphs(*column, []string{t.Strong.Render(t.T(entry.Section))})
		}
		key := look.Fit(t.Key.Render(entry.Shown), min(keyColumn, width/2))
		*column = append(*column, layout.Hang(key, t.T(entry.Help), width-gutter)...)
	}
	height := max(len(columns[0]), len(*column))
	for i := range columns {
		columns[i] = layout.Fill(columns[i], height)
		for y, row := range columns[i] {
			columns[i][y] = look.Fit(row, width)
		}
	}
	return layout.Beside(columns...)
}

func teardown(env *view.Env, r *view.Run) view.View {
	t, always := env.Theme, false
	d := &dialog{env: env, title: t.T("Keep or clean the panes?"), docked: true, moot: func() bool { return !r.Needs(run.NeedTeardown, "") }}
	d.text = func(width int) []string {
		tick := layout.Hang(t.Checkbox(always)+" ", t.T("Always do so, and do not ask again"), width)
		return slices.Concat(
			view.Bullets(t.Dim.Render(look.Stopped), []string{strings.Join(paneCounts(env, r.State.Leftovers), ", ")}, width),
			look.Wrap(t.Dim.Render(t.T("Cleaning closes only these. Reports, logs, worktrees and branches stay.")), width), tick)
	}
	choose := func(binding keys.Binding, verb run.Verb, choice run.Teardown) view.Action {
		return view.Deciding(binding, func() view.Decision {
			send := view.Send{Run: r.Ref, Command: run.Command{Verb: verb}}
			if always {
				send.Then = view.Always{Teardown: choice}
			}
			return send
		})
	}
	d.buttons = []view.Action{
		choose(keys.Keep, run.Keep, run.TeardownKeep), choose(keys.Clean, run.Clean, run.TeardownClean),
		view.Do(keys.Always, func() { always = !always }), view.Closing(d, "later"),
	}
	return d
}

// paneCounts names each worker once, though a repair or a retry leaves it a second pane.
func paneCounts(env *view.Env, workers []string) []string {
	panes := map[string]int{}
	for _, worker := range workers {
		panes[worker]++
	}
	var lines []string
	for i, worker := range workers {
		if slices.Index(workers, worker) == i {
			lines = append(lines, worker+view.Dot+env.N(panes[worker], "%d pane", "%d panes"))
		}
	}
	return lines
}

// An Item is one of the things that a menu offers.
type Item struct {
	Label, Note string
	Decision    view.Decision
}

type menu struct {
	env         *view.Env
	title, verb lang.Key
	items       []Item
	list        layout.List
}

// Choose is the decision of the only item, or else to ask which of them is meant. There is at least one.
func Choose(env *view.Env, title, verb lang.Key, items []Item) view.Decision {
	if len(items) == 1 {
		return items[0].Decision
	}
	return view.Open{Modal: &menu{env: env, title: title, verb: verb, items: items}}
}

func (m *menu) Actions() []view.Action {
	m.list.Resize(len(m.items))
	return []view.Action{
		view.On(keys.Open, view.All{view.Close{Modal: m}, m.items[m.list.At].Decision}).As(m.verb),
		view.OnKey(keys.Move, m.list.Move),
		view.Closing(m, "back"),
	}
}

func (m *menu) Draw(width, height int) view.Page {
	t := m.env.Theme
	var rows []string
	for i := range m.list.Window(len(m.items), height) {
		item, selected := m.items[i], i == m.list.At
		note := t.Dim.Render(look.Truncate(text.Line(item.Note), width/2))
		rows = append(rows, look.Spread(t.Pointed(selected)+t.Picked(text.Line(item.Label), selected), note, width))
	}
	return view.Page{Title: t.T(m.title), Rows: rows}
}
