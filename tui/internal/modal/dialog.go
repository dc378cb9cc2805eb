// Package modal holds the boxes that open over a screen. Each is a [view.View].
package modal

import (
	"slices"
	"strings"

	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/run/matrix"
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
	moot  func() bool
	broad bool
	// unread holds the first button back until the end of the text has been on screen.
	unread bool
	pager  layout.Pager
}

func (d *dialog) Settled() bool { return d.moot != nil && d.moot() }
func (d *dialog) Wide() bool    { return d.broad }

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

// Notice returns a modal of a text to read, with one thing to go on with.
func Notice(env *view.Env, title lang.Key, text func(width int) []string, label lang.Key, then view.Decision) view.View {
	d := &dialog{env: env, title: env.T(title), text: text}
	d.buttons = []view.Action{view.On(keys.Send, then).As(label), view.Closing(d, "back")}
	return d
}

// Error shows err whole.
func Error(env *view.Env, err error) view.View {
	d := &dialog{env: env, title: look.Failed + " " + env.T("Not done"), text: func(width int) []string { return view.Prose(env.Stored(err.Error()), width) }}
	d.buttons = []view.Action{view.On(keys.Open, view.Close{Modal: d}).Hidden(), view.Closing(d, "close")}
	return d
}

// Trust asks whether the commands of the config at path may run.
func Trust(env *view.Env, path string, commands []string) view.View {
	return &dialog{
		env: env, title: env.T("Trust this project's commands?"), unread: true,
		text: func(width int) []string {
			return view.Paragraphs(
				view.Prose(env.T("%s has okstra run these, with your permissions:", path), width),
				view.Bullets(" ", commands, width),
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
