package modal

import (
	"cmp"
	"slices"

	"okstra/internal/lang"
	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

// A note takes a text of the operator's, and decides something with it.
type note struct {
	env          *view.Env
	title, about string
	hint, verb   lang.Key
	draft        view.DraftKey
	decide       func(words string) view.Decision
}

// steering is a note to a live run: to one worker or, at a key, to all.
type steering struct {
	note
	run    *view.Run
	worker string
	toAll  bool
}

// Note takes a note for a worker, or with "" for all.
func Note(env *view.Env, r *view.Run, worker string) view.View {
	m := &steering{note: note{env: env, verb: "send", hint: "What should they know?"}, run: r, worker: worker}
	m.address(worker == "")
	return m
}

func (m *steering) address(toAll bool) {
	command := run.Command{Verb: run.Note}
	m.toAll, m.title = toAll, m.env.T("Note to the workers")
	m.about = m.env.T("Running workers get it now where they can, and so does every later dispatch.")
	done := m.env.T("Noted for the workers.")
	if !toAll {
		command.Worker, m.title = m.worker, m.env.T("Note to %s", text.Line(m.worker))
		m.about = m.env.T("It gets it now if it can; its tile says how. Those who review its work are told too.")
		done = m.env.T("Noted for %s.", text.Line(m.worker))
	}
	m.sending(m.run, command, done)
	m.draft.About = "note" // the words stay when they go to someone else
}

func (m *steering) Actions() []view.Action {
	actions := m.actions(m)
	if m.worker == "" {
		return actions
	}
	flip := view.Do(keys.Audience, func() { m.address(!m.toAll) })
	if m.toAll {
		flip = flip.As("to %s", text.Line(m.worker))
	}
	return slices.Insert(actions, 1, flip)
}

func revision(env *view.Env, r *view.Run) view.View {
	m := &note{
		env: env, title: env.T("Request a revision"), verb: "request", hint: "What should change?",
		about: env.T("The planners get your note in the next run."),
	}
	return m.sending(r, run.Command{Verb: run.Object, Disposition: schemas.AsRequestRevision}, env.T("The plan is sent back for a revision."))
}

func rejection(env *view.Env, r *view.Run) view.View {
	m := &note{
		env: env, title: env.T("Reject the plan"), verb: "reject", hint: "Why? You may leave this empty.",
		about: env.T("Nothing will be built from it. A new run can plan again."),
	}
	return m.sending(r, run.Command{Verb: run.Object, Disposition: schemas.AsReject}, env.T("The plan is rejected."))
}

// Waiver takes the reason for going on in spite of a finding.
func Waiver(env *view.Env, r *view.Run, f schemas.Finding) view.View {
	id := text.Line(f.ID)
	m := &note{
		env: env, title: env.T("Waive %s", id), verb: "waive", hint: "Why is the risk acceptable?",
		about: text.Line(f.Title) + "\n\n" + env.T("It will block no longer. Your reason stays in the report and the pull request."),
	}
	return m.sending(r, run.Command{Verb: run.Waive, Question: f.ID}, env.T("%s is waived.", id))
}

// sending makes the note the text of a command to r.
func (m *note) sending(r *view.Run, command run.Command, done string) *note {
	m.draft = view.DraftKey{Task: r.Ref.TaskID(), About: m.title}
	m.decide = func(words string) view.Decision {
		command.Text = words
		return checked(r, view.Send{Command: command, Draft: m.draft, Then: view.Confirm{Words: done}})
	}
	return m
}

// checked addresses send to r, or is the complaint if r would refuse it.
func checked(r *view.Run, send view.Send) view.Decision {
	if err := r.State.Check(send.Command); err != nil {
		return view.Complain{Err: err}
	}
	send.Run = r.Ref
	return send
}

func (m *note) area() *field.Area    { return m.env.Drafts.Of(m.draft, "") }
func (m *note) Field() field.Field   { return m.area() }
func (m *note) Typed() view.Decision { return nil }

func (m *note) Actions() []view.Action { return m.actions(m) }

// actions is told the modal that m is, or is a part of.
func (m *note) actions(whole view.View) []view.Action {
	send := view.Deciding(keys.Send, func() view.Decision { return m.decide(m.area().Value()) }).As(m.verb)
	return append(append([]view.Action{send}, view.Writing(m.area())...), view.Closing(whole, "back"))
}

func (m *note) Draw(width, height int) view.Page {
	about := append(look.Wrap(m.about, width), "")
	if len(about)+view.NoteRows > height {
		about = nil
	}
	rows, cursor := m.env.DrawArea(m.area(), m.env.T(m.hint), true, width, min(max(m.area().Rows(width-layout.Ends), view.NoteRows), height-len(about)))
	return view.Page{Title: m.title, Rows: append(about, rows...), Cursor: view.Shifted(cursor, 0, len(about))}
}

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
