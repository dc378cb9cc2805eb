package modal

import (
	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/look"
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

// Note takes a note for the later dispatches of a live run.
func Note(env *view.Env, r *view.Run) view.View {
	m := &note{
		env: env, title: env.T("Note to the workers"), verb: "send", hint: "What should they know?",
		about: env.T("Every later dispatch of this run gets it. Those that are running do not."),
	}
	return m.sending(r, run.Command{Verb: run.Note}, env.T("Later dispatches will get your note."))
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

func (m *note) Actions() []view.Action {
	send := view.Deciding(keys.Send, func() view.Decision { return m.decide(m.area().Value()) }).As(m.verb)
	return append(append([]view.Action{send}, view.Writing(m.area())...), view.Closing(m, "back"))
}

func (m *note) Draw(width, height int) view.Page {
	about := append(look.Wrap(m.about, width), "")
	if len(about)+view.NoteRows > height {
		about = nil
	}
	rows, cursor := m.env.DrawArea(m.area(), m.env.T(m.hint), true, width, min(max(m.area().Rows(width-layout.Ends), view.NoteRows), height-len(about)))
	return view.Page{Title: m.title, Rows: append(about, rows...), Cursor: view.Shifted(cursor, 0, len(about))}
}
