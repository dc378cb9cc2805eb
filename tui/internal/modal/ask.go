package modal

import (
	"cmp"
	"slices"

	"okstra/internal/report/ask"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

// The asking modal takes a question about a report, over the task's earlier replies, the newest first.
type asking struct {
	env     *view.Env
	about   view.Ref
	finding string
	window  layout.Pager
	lines   layout.Memo[view.DrawKey, []string]
}

// Ask is the decision to open it for a run, or for one of its findings.
func Ask(env *view.Env, about view.Ref, finding string) view.Decision {
	return view.All{view.ReadReplies{Task: about.TaskID()}, view.Open{Modal: &asking{env: env, about: about, finding: finding}}}
}

// IsAsk reports whether v is that modal.
func IsAsk(v view.View) bool {
	_, ok := v.(*asking)
	return ok
}

func (m *asking) asks() view.Asks      { return m.env.Asks[m.about.TaskID()] }
func (m *asking) area() *field.Area    { return m.env.Drafts.Of(m.draftKey(), "") }
func (m *asking) Wide() bool           { return true }
func (m *asking) Typed() view.Decision { return nil }

func (m *asking) draftKey() view.DraftKey {
	return view.DraftKey{Task: m.about.TaskID(), About: "ask " + m.finding}
}

func (m *asking) Field() field.Field {
	if m.asks().Pending != "" {
		return nil
	}
	return m.area()
}

func (m *asking) Actions() []view.Action {
	scroll := view.OnKey(keys.Read, m.window.Move).ShownIf(m.window.Scrolls())
	if m.asks().Pending != "" {
		return []view.Action{view.Closing(m, "go on meanwhile"), scroll}
	}
	send := view.Deciding(keys.Send, func() view.Decision {
		m.window = layout.Pager{}
		question := ask.Question{About: m.about.Ref, Finding: m.finding, Text: m.area().Value()}
		return view.Ask{Project: m.about.Project, Question: question, Draft: m.draftKey()}
	})
	return slices.Concat([]view.Action{send.As("ask"), scroll}, view.Writing(m.area()), []view.Action{view.Closing(m, "close")})
}

func (m *asking) Draw(width, height int) view.Page {
	t, asks := m.env.Theme, m.asks()
	p := view.Page{Title: view.Join(t.T("Ask about %s", cmp.Or(text.Line(m.finding), t.T("the report"))), text.Line(m.about.Task))}
	if asks.Pending != "" {
		p.Rows = []string{t.Status(schemas.Running).With(t.T("A worker is reading the report and the code…")), t.Dim.Render(text.Line(asks.Pending))}
	} else {
		rows := min(m.area().Rows(width-layout.Ends), max(height/3, 1))
		p.Rows, p.Cursor = m.env.DrawArea(m.area(), t.T("Why …? One read-only worker replies; no verdict changes."), true, width, rows)
	}
	lines := m.lines.Get(view.DrawKey{Version: len(asks.Replies), Width: width, Dark: t.Dark}, func() []string {
		var lines []string
		for _, reply := range slices.Backward(asks.Replies) {
			lines = slices.Concat(lines, []string{t.Rule("", width)}, reading.Reply(t, reply, width))
		}
		return lines
	})
	p.Rows = append(p.Rows, m.window.Window(lines, height-len(p.Rows))...)
	p.Aside = m.window.Place(t.Language)
	return p
}
