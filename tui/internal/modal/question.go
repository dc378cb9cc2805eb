package modal

import (
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
	"okstra/tui/internal/reading"
	"okstra/tui/internal/view"
)

// A stance is a way to answer a blocking question.
type stance struct {
	disposition schemas.Disposition
	name, hint  lang.Key
}

var stances = []stance{
	{"", "answer", "Or type your own answer"},
	{schemas.AsAcceptRisk, "accept the risk", "Say why the risk is acceptable"},
	{schemas.AsRequestRevision, "request a revision", "What should change?"},
	{schemas.AsReject, "reject", "Why is it rejected?"},
}

// The question modal asks one clarification. With options set side by side, it is the direction picker.
type question struct {
	env      *view.Env
	run      *view.Run
	question schemas.Clarification
	// labels are the options as they are drawn. An answer names the question's own.
	labels []string
	area   *field.Area
	// at is the selected option, or the field when it is past the last.
	at     int
	ticked []bool
	stance int
	window layout.Pager
	lines  layout.Memo[view.DrawKey, []string]
}

func newQuestion(env *view.Env, r *view.Run, q schemas.Clarification) *question {
	m := &question{env: env, run: r, question: q, labels: env.Reader(r).Question(q).Options, ticked: make([]bool, len(q.Options))}
	m.area = env.Drafts.Of(m.draftKey(), q.Prefill)
	if i := slices.Index(q.Options, q.Recommended); i >= 0 {
		m.at, m.ticked[i] = i, true
	}
	if m.takesWords() && m.area.Value() != text.Clean(q.Prefill) {
		m.Typed()
	}
	return m
}

func (m *question) draftKey() view.DraftKey {
	return view.DraftKey{Task: m.run.Ref.TaskID(), About: m.question.ID}
}

func (m *question) Settled() bool   { return !m.run.Needs(run.NeedAnswer, m.question.ID) }
func (m *question) Wide() bool      { return m.question.Compare != nil || m.question.Detail != "" }
func (m *question) objecting() bool { return stances[m.stance].disposition.Objects() }
func (m *question) inField() bool   { return m.objecting() || m.at == len(m.question.Options) }

func (m *question) Typed() view.Decision {
	m.at = len(m.question.Options)
	return nil
}

func (m *question) hasStances() bool {
	q := m.question
	return q.Scope == schemas.ScopeReport || q.Blocking() && q.Scope != schemas.ScopeRun
}

// takesWords reports whether there is a field. A choice among options has one only for an objection.
func (m *question) takesWords() bool {
	q := m.question
	return m.objecting() || len(q.Options) == 0 || q.Form == schemas.FormFree || q.Form == schemas.FormText
}

// waiving reports whether the field is selected as the option that waives, and so holds the reason.
func (m *question) waiving() bool { return m.question.Waivable() && m.inField() && !m.objecting() }

// Typing goes to the field from anywhere, except that a prefilled text must be gone to first, so that a number still picks.
// So must the reason for a waiver, which nobody should give by accident.
func (m *question) Field() field.Field {
	if m.takesWords() && (m.inField() || m.question.Form != schemas.FormText && !m.question.Waivable()) {
		return m.area
	}
	return nil
}

func (m *question) Actions() []view.Action {
	actions := []view.Action{m.sending()}
	actions = append(actions, m.optionActions()...)
	if m.hasStances() {
		actions = append(actions, view.OnKey(keys.Stance, m.turnStance))
	}
	if m.takesWords() {
		for _, a := range view.Writing(m.area) {
			actions = append(actions, a.ShownIf(a.Binding == keys.Editor || m.inField()))
		}
	}
	actions = append(actions, view.OnKey(keys.Read, m.window.Move).ShownIf(m.window.Scrolls()))
	if m.run.Live() {
		actions = append(actions, m.skipping())
	}
	return append(actions, view.Closing(m, "later"))
}

func (m *question) skipping() view.Action {
	skip := view.On(keys.Skip, view.Send{
		Run: m.run.Ref, Command: run.Command{Verb: run.Skip, Question: m.question.ID},
		Then: view.Confirm{Words: m.env.T("%s stays open, in the inbox.", text.Line(m.question.ID))},
	})
	if m.question.Blocking() && m.question.Scope == schemas.ScopeRun {
		return skip.As("pause the run")
	}
	return skip
}

func (m *question) optionActions() []view.Action {
	options := len(m.question.Options)
	if options == 0 || m.objecting() {
		return nil
	}
	many := m.question.Form == schemas.FormMany
	actions := []view.Action{view.OnKey(keys.Choose, m.choose), view.OnKey(keys.Pick, func(key string) {
		if n, _ := strconv.Atoi(key); n <= options {
			m.at, m.ticked[n-1] = n-1, !m.ticked[n-1]
		} else if n == options+1 && m.question.Waivable() {
			m.at = options
		}
	}).Hidden()}
	if many {
		actions = append(actions, view.Do(keys.Tick, func() { m.ticked[m.at] = !m.ticked[m.at] }))
	}
	return actions
}

func (m *question) choose(key string) {
	direction, last := keys.Direction(key), len(m.question.Options)
	if m.inField() && !m.area.AtEdge(direction) {
		m.area.MoveRow(direction)
		return
	}
	if named := m.named(); named >= 0 {
		m.at = named
		_ = m.area.Set("") // it held only the option's number
	}
	if !m.takesWords() {
		last--
	}
	m.at = max(min(m.at+direction, last), 0)
}

func (m *question) turnStance(key string) {
	m.stance = layout.Cycle(m.stance, len(stances), key)
	switch {
	case !m.takesWords(), m.question.Waivable() && m.stance == 0:
		m.at = min(m.at, len(m.question.Options)-1)
	case m.question.Waivable():
		m.at = len(m.question.Options)
	}
}

// named returns the option whose number is all that has been typed, or -1.
// A number goes into the field like any text, so that an answer can also start with one.
func (m *question) named() int {
	typed := strings.TrimSpace(m.area.Value())
	if _, err := strconv.Atoi(typed); err != nil || !m.inField() || m.objecting() {
		return -1
	}
	if picked, _ := m.question.Pick(typed); len(picked) == 1 {
		return slices.Index(m.question.Options, picked[0])
	}
	return -1
}

func (m *question) answer() string {
	switch q := m.question; {
	case m.named() >= 0:
		return q.Options[m.named()]
	case m.inField():
		return m.area.Value()
	case q.Form != schemas.FormMany:
		return q.Options[m.at]
	}
	var numbers []string
	for i, ticked := range m.ticked {
		if ticked {
			numbers = append(numbers, strconv.Itoa(i+1))
		}
	}
	if len(numbers) == 0 {
		return "none"
	}
	return strings.Join(numbers, ", ")
}

func (m *question) sending() view.Action {
	switch send := view.Deciding(keys.Send, m.send); {
	case m.waiving() && m.named() < 0:
		return send.As("waive")
	case m.stance > 0:
		return send.As(stances[m.stance].name)
	case m.question.Form == schemas.FormMany && !m.inField():
		return send.As("send %s", m.env.Name("choice", m.answer()))
	default:
		return send
	}
}

func (m *question) send() view.Decision {
	command := run.Command{Verb: run.Answer, Question: m.question.ID, Text: m.answer(), Disposition: stances[m.stance].disposition}
	if m.waiving() && m.named() < 0 {
		command.Disposition = schemas.AsAcceptRisk
	}
	done := m.env.T("%s is answered.", text.Line(m.question.ID))
	var then view.Decision = view.Confirm{Words: done}
	if !m.run.Live() && !m.run.State.Finished {
		then = view.Say{Words: done + " " + m.env.T("Press %s to resume the run.", keys.Next)}
	}
	return checked(m.run, view.Send{Command: command, Draft: m.draftKey(), Then: then})
}

// The picked modal asks what is to become of a fix: it shows the matrix, the diff and the pull request's text above the options.
type picked struct {
	*question
	tab, tabs int
	parts     layout.Memo[view.DrawKey, []reading.Tab]
}

func (m *picked) Actions() []view.Action {
	turn := view.OnKey(keys.Sideways, func(key string) { m.tab, m.window = layout.Cycle(m.tab, max(m.tabs, 1), key), layout.Pager{} })
	// The modal to close is this one, and not the question within it.
	actions := slices.DeleteFunc(m.question.Actions(), func(a view.Action) bool { return a.Binding == keys.Back })
	return append(slices.Insert(actions, 1, turn.As("tab")), view.Closing(m, "later"))
}

func (m *picked) Draw(width, height int) view.Page {
	t := m.env.Theme
	parts := m.parts.Get(view.DrawKey{Width: width, Dark: t.Dark}, func() []reading.Tab {
		soFar, _ := m.run.State.SoFar() // the lead records it just before it asks
		return reading.Picked(t, m.env.Reader(m.run), m.question.question, soFar.Unheld, width)
	})
	m.tabs = len(parts)
	titles := list.Map(parts, func(part reading.Tab) string { return part.Title })
	options := m.options(width, max(height/3, 1))
	// Every tab is as high as the first, which has it all, so that the box stays put.
	room := max(min(height-len(options)-2, len(parts[0].Lines)), 0)
	window := layout.Fill(m.window.Window(parts[m.tab].Lines, room), room)
	rows := slices.Concat([]string{t.Tabs(titles, m.tab, width)}, window, []string{t.Rule(t.Dim.Render(m.window.Place(t.Language)), width)}, options)
	title := t.T("Ship the fix")
	if m.run.Ref.Type == "ship" {
		title = t.T("Ship the branch")
	}
	return view.Page{Title: view.Join(title, text.Line(m.question.question.ID), text.Line(m.run.Ref.Task)), Aside: m.weight(), Rows: layout.Last(rows, height)}
}
