package tui

import (
	"slices"
	"strconv"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
	"okstra/tui/internal/field"
	"okstra/tui/internal/keys"
	"okstra/tui/internal/layout"
)

// A stance is a way to answer a blocking question.
type stance struct {
	disposition schemas.Disposition
	name, hint  string
}

var stances = []stance{
	{"", "answer", "Or type your own answer"},
	{schemas.AsAcceptRisk, "accept the risk", "Say why the risk is acceptable"},
	{schemas.AsRequestRevision, "request a revision", "What should change?"},
	{schemas.AsReject, "reject", "Why is it rejected?"},
}

// The questionModal asks one clarification. With options set side by side, it is the direction picker.
type questionModal struct {
	*runScreen
	question schemas.Clarification
	area     *field.Area
	// at is the selected option, or the field when it is past the last.
	at     int
	ticked []bool
	stance int
	window layout.Pager
	lines  layout.Memo[drawKey, []string]
}

func newQuestionModal(r *runScreen, q schemas.Clarification) *questionModal {
	m := &questionModal{runScreen: r, question: q, ticked: make([]bool, len(q.Options))}
	m.area = r.draft(m.draftKey(), q.Prefill)
	if i := slices.Index(q.Options, q.Recommended); i >= 0 {
		m.at, m.ticked[i] = i, true
	}
	if m.takesWords() && m.area.Value() != text.Clean(q.Prefill) {
		m.typed()
	}
	return m
}

func (m *questionModal) draftKey() draftKey { return draftKey{m.ref.Task, m.question.ID} }
func (m *questionModal) settled() bool      { return !m.needs(run.NeedAnswer, m.question.ID) }
func (m *questionModal) wide() bool         { return m.question.Compare != nil || m.question.Detail != "" }
func (m *questionModal) objecting() bool    { return stances[m.stance].disposition.Objects() }
func (m *questionModal) inField() bool      { return m.objecting() || m.at == len(m.question.Options) }
func (m *questionModal) typed()             { m.at = len(m.question.Options) }

func (m *questionModal) hasStances() bool {
	q := m.question
	return q.Scope == schemas.ScopeReport || q.Blocking() && q.Scope != schemas.ScopeRun
}

// takesWords reports whether there is a field. A choice among options has one only for an objection.
func (m *questionModal) takesWords() bool {
	q := m.question
	return m.objecting() || len(q.Options) == 0 || q.Form == schemas.FormFree || q.Form == schemas.FormText
}

// Typing goes to the field from anywhere, except that a prefilled text must be gone to first, so that a number still picks.
func (m *questionModal) field() field.Field {
	if m.takesWords() && (m.inField() || m.question.Form != schemas.FormText) {
		return m.area
	}
	return nil
}

func (m *questionModal) actions() []action {
	actions := []action{on(keys.Send, m.send).as(m.sendLabel())}
	actions = append(actions, m.optionActions()...)
	if m.hasStances() {
		actions = append(actions, onKey(keys.Stance, m.turnStance))
	}
	if m.takesWords() {
		for _, a := range m.writing(m.area) {
			actions = append(actions, a.shownIf(a.binding == keys.Editor || m.inField()))
		}
	}
	actions = append(actions, onKey(keys.Read, m.window.Move).shownIf(m.window.Scrolls()))
	if m.live() {
		actions = append(actions, m.skipping())
	}
	return append(actions, m.closing(m, "later"))
}

func (m *questionModal) skipping() action {
	skip := on(keys.Skip, func() {
		m.decide(m, m.ref, run.Command{Verb: run.Skip, Question: m.question.ID}, func() {
			m.confirm(text.Line(m.question.ID) + " stays open, in the inbox.")
		})
	})
	if m.question.Blocking() && m.question.Scope == schemas.ScopeRun {
		return skip.as("pause the run")
	}
	return skip
}

func (m *questionModal) optionActions() []action {
	options := len(m.question.Options)
	if options == 0 || m.objecting() {
		return nil
	}
	many := m.question.Form == schemas.FormMany
	actions := []action{onKey(keys.Choose, m.choose), onKey(keys.Pick, func(key string) {
		if n, _ := strconv.Atoi(key); n <= options {
			m.at, m.ticked[n-1] = n-1, !m.ticked[n-1]
		}
	}).hidden()}
	if many {
		actions = append(actions, on(keys.Tick, func() { m.ticked[m.at] = !m.ticked[m.at] }))
	}
	return actions
}

func (m *questionModal) choose(key string) {
	step, last := keys.Step(key), len(m.question.Options)
	if m.inField() && !m.area.AtEdge(step) {
		m.area.MoveRow(step)
		return
	}
	if named := m.named(); named >= 0 {
		m.at = named
		_ = m.area.Set("") // it held only the option's number
	}
	if !m.takesWords() {
		last--
	}
	m.at = max(min(m.at+step, last), 0)
}

func (m *questionModal) turnStance(key string) {
	m.stance = layout.Cycle(m.stance, len(stances), key)
	if !m.takesWords() {
		m.at = min(m.at, len(m.question.Options)-1)
	}
}

// named returns the option whose number is all that has been typed, or -1.
// A number goes into the field like any text, so that an answer can also start with one.
func (m *questionModal) named() int {
	typed := strings.TrimSpace(m.area.Value())
	if _, err := strconv.Atoi(typed); err != nil || !m.inField() || m.objecting() {
		return -1
	}
	if picked, _ := m.question.Pick(typed); len(picked) == 1 {
		return slices.Index(m.question.Options, picked[0])
	}
	return -1
}

func (m *questionModal) answer() string {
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

func (m *questionModal) sendLabel() string {
	switch {
	case m.stance > 0:
		return stances[m.stance].name
	case m.question.Form == schemas.FormMany && !m.inField():
		return "send " + m.answer()
	default:
		return ""
	}
}

func (m *questionModal) send() {
	command := run.Command{Verb: run.Answer, Question: m.question.ID, Text: m.answer(), Disposition: stances[m.stance].disposition}
	if m.complain(m.state.Check(command)) {
		return
	}
	m.decide(m, m.ref, command, func() {
		delete(m.drafts, m.draftKey())
		if m.confirm(text.Line(m.question.ID) + " is answered."); !m.live() && !m.state.Finished {
			m.flash += " Press " + keys.Next.String() + " to resume the run."
		}
	})
}
