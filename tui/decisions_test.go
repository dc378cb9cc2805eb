package tui

import (
	"errors"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/google/go-cmp/cmp"

	"okstra/internal/run"
	"okstra/schemas"
)

func (p *fixture) wantCommands(d *driver, want ...run.Command) {
	p.t.Helper()
	if diff := cmp.Diff(want, received(d, p.host, &p.host.commands)); diff != "" {
		p.t.Errorf("the host got other commands:\n%s", diff)
	}
}

func TestAnswers(t *testing.T) {
	answer := func(text string, as schemas.Disposition) run.Command {
		return run.Command{Verb: run.Answer, Question: "C-001", Text: text, Disposition: as}
	}
	tests := []struct {
		name string
		form schemas.Form
		keys []string
		want run.Command
	}{
		{"the recommended option", schemas.FormFree, nil, answer("결제를 막는다", "")},
		{"by arrows", schemas.FormFree, []string{"up"}, answer("Show an empty cart", "")},
		{"by number", schemas.FormFree, []string{"3"}, answer("Redirect to the shop", "")},
		{"by number and then arrows", schemas.FormFree, []string{"3", "up"}, answer("결제를 막는다", "")},
		{"words that start with a number", schemas.FormFree, []string{"2", " ", "q", "?"}, answer("2 q?", "")},
		{"jamo stay jamo in a field", schemas.FormFree, []string{"ㅂ", "ctrl+j", "ㅈ"}, answer("ㅂ\nㅈ", "")},
		{"one takes no words", schemas.FormOne, []string{"z", "1", "9"}, answer("Show an empty cart", "")},
		{"many", schemas.FormMany, []string{"3", "up", "up", " "}, answer("1, 2, 3", "")},
		{"none of many", schemas.FormMany, []string{"2"}, answer("none", "")},
		{"a text is picked past", schemas.FormText, []string{"1"}, answer("Show an empty cart", "")},
		{"a text is edited", schemas.FormText, []string{"down", "down", "end", "!"}, answer("draft!", "")},
		{"a risk accepted", schemas.FormFree, []string{"tab", "o", "k"}, answer("ok", schemas.AsAcceptRisk)},
		{"a revision of a choice", schemas.FormOne, []string{"tab", "tab", "1"}, answer("1", schemas.AsRequestRevision)},
		{"an objection taken back", schemas.FormOne, []string{"tab", "tab", "x", "tab", "tab"}, answer("Redirect to the shop", "")},
		{"left open", schemas.FormFree, []string{"ctrl+s"}, run.Command{Verb: run.Skip, Question: "C-001"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			p := newFixture(t)
			q := p.question(tt.form)
			if tt.form == schemas.FormText {
				q.Prefill = "draft"
			}
			d := p.open(p.busy().ask(q))
			d.meet("Question")
			d.hit(append(tt.keys, "enter", "enter")...)
			p.wantCommands(d, tt.want)
		})
	}
}

func TestADraftSurvivesEscResizeAndRefusal(t *testing.T) {
	p := newFixture(t)
	p.host.refusals = []error{errors.New("the disk is full")}
	d := p.open(asked(p))
	d.meet("Question")
	d.write("반쯤 ")
	d.hit("esc", "esc")
	d.resize(20, 5)
	d.resize(100, 30)
	d.hit("i", "enter")
	d.see("┃ 반쯤")
	d.handle(tea.PasteMsg{Content: "one\r\ntwo\rthree"})
	d.see("┃ 반쯤 one", "┃ two", "┃ three")
	d.hit("enter")
	d.see("the disk is full")
	d.hit("esc", "enter")
	p.wantCommands(d, run.Command{Verb: run.Answer, Question: "C-001", Text: "반쯤 one\ntwo\nthree"})
}

func TestAModalWaitsForTheOperator(t *testing.T) {
	p := newFixture(t)
	l := p.busy()
	d := p.open(l)
	d.hit("n", "h")
	l.ask(p.question(schemas.FormFree))
	d.until("the bell", func() bool { return d.bells == 1 && len(d.shown.State.Needs()) == 1 })
	if d.shows("Question") {
		t.Fatalf("a question opened over the note:\n%s", d.text())
	}

	d.hit("esc")
	early := d.timers[typingPause][0]
	d.hit("enter")
	d.handle(early)
	d.hit("enter")
	if !d.shows("Question") || d.awaited != nil {
		t.Fatalf("a key counted though typing never paused:\n%s", d.text())
	}

	l.record(run.QuestionAnswered{ID: "C-001", Answer: "from another terminal"})
	d.see("settled elsewhere")
	if len(d.modals) > 0 || d.bells != 1 {
		t.Errorf("%d modals and %d bells, want none and one", len(d.modals), d.bells)
	}
}

func TestOnlyADeliberateKeyApproves(t *testing.T) {
	p := newFixture(t)
	d := p.open(p.planned())
	undecided := func(after string) {
		t.Helper()
		if d.awaited != nil {
			t.Fatalf("%s sent a decision", after)
		}
	}
	d.write("ay")
	undecided("typing as the plan opened")
	d.meet("Plan")
	d.handle(tea.PasteMsg{Content: "ay\r"})
	d.hit("y", "enter")
	undecided("a paste or a stray key")
	d.write("ayyy")
	undecided("a burst of keys")
	d.pause()
	d.handle(tea.PasteMsg{Content: "y"})
	d.hit("enter", "a", " ")
	undecided("a paste or a stray key at the confirmation")
	d.see("$ sh test.sh", "uncommitted work")
	d.hit("y")
	p.wantCommands(d, run.Command{Verb: run.Approve, Digest: "d1"})
}

func TestAChangedPlanIsNotTheOneThatWasRead(t *testing.T) {
	p := newFixture(t)
	l := p.planned()
	d := p.open(l)
	d.meet("Plan")
	d.hit("a")
	d.pause()
	l.conclude(func(c *schemas.Conclusion) {
		p.plan(c)
		c.Plan.Digest = "d2"
	})
	d.until("both modals to close", func() bool { return len(d.modals) == 0 })
}

func TestARefusedApprovalLeadsToItsQuestion(t *testing.T) {
	p := newFixture(t)
	d := p.open(asked(p).conclude(p.plan).finish())
	d.meet("Question")
	d.hit("esc", "p", "a")
	d.see("C-001 blocks approval")
	d.hit("y", "enter")
	d.see("Question · C-001")
}

func TestDecisionsByKey(t *testing.T) {
	leftovers := func(p *fixture) *lead {
		return voted(p).conclude(nil).record(run.TeardownAsked{Workers: []string{"claude"}}).finish()
	}
	tests := []struct {
		name  string
		start func(*fixture) *lead
		keys  []string
		want  run.Command
	}{
		{"keep", leftovers, []string{"k"}, run.Command{Verb: run.Keep}},
		{"clean, with a Korean input method on", leftovers, []string{"ㅊ"}, run.Command{Verb: run.Clean}},
		{"waive", held, []string{"2", "a", "enter"}, run.Command{Verb: run.Answer, Question: "C-001", Text: "a", Disposition: schemas.AsAcceptRisk}},
		{"no waiver by accident", held, []string{"n", "o", "enter"}, run.Command{Verb: run.Answer, Question: "C-001", Text: "no: it has to be mended"}},
		{"stop a command", checking, []string{"x", "down", "enter"}, run.Command{Verb: run.Stop, Worker: run.LeadID, Dispatch: "command-0"}},
		{"pane", (*fixture).busy, []string{"f"}, run.Command{Verb: run.Focus, Worker: "claude"}},
		{"stop", (*fixture).busy, []string{"right", "x"}, run.Command{Verb: run.Stop, Worker: "codex"}},
		{"retry while zoomed", (*fixture).busy, []string{"enter", "left", "r"}, run.Command{Verb: run.Retry, Worker: "gemini"}},
		{"note", (*fixture).busy, []string{"n", "q", "enter"}, run.Command{Verb: run.Note, Worker: "claude", Text: "q"}},
		{"revise", (*fixture).planned, []string{"r", "enter", "esc", "a", "enter"}, run.Command{Verb: run.Object, Disposition: schemas.AsRequestRevision, Text: "a"}},
		{"reject", (*fixture).planned, []string{"x", "enter"}, run.Command{Verb: run.Object, Disposition: schemas.AsReject}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			p := newFixture(t)
			p.wantCommands(pressing(tt.start, tt.keys...)(p), tt.want)
		})
	}
}

func TestAConsoleThatOnlyWatchesStartsNoRecheck(t *testing.T) {
	p := newFixture(t)
	l := voted(p).conclude(func(c *schemas.Conclusion) { c.Diff = "changes.diff" }).finish()
	d := drive(t, Options{Store: p.store, Open: &l.Ref})
	d.see("cause-found")
	if d.write("r"); d.starting != "" || d.shows("recheck") {
		t.Errorf("a recheck was offered:\n%s", d.text())
	}
}

func TestWatchingOrdersNothing(t *testing.T) {
	p := newFixture(t)
	l := asked(p)
	d := drive(t, Options{Store: p.store, Open: &l.Ref})
	d.see("C-001")
	d.write("frxnsi")
	if len(d.modals) > 0 || d.bells > 0 || d.shows("x stop") {
		t.Errorf("a watcher is offered orders:\n%s", d.text())
	}
	d.hit("q")
	d.until("the console to quit", func() bool { return d.quit })
}

func TestTheReviewOfAReportCanRequestARevision(t *testing.T) {
	p := newFixture(t)
	review := p.question(schemas.FormOne)
	review.Scope, review.Blocks = schemas.ScopeReport, schemas.BlocksNothing
	d := p.open(p.busy().ask(review))
	d.meet(review.ID)
	d.hit("tab", "tab")
	d.write("go deeper")
	d.hit("enter")
	if got := received(d, p.host, &p.host.commands)[0]; got.Disposition != schemas.AsRequestRevision || got.Text != "go deeper" {
		t.Errorf("sent %+v", got)
	}
}

func TestAConfirmationFades(t *testing.T) {
	p := newFixture(t)
	d := p.open(p.busy())
	d.see("x stop")
	d.hit("x")
	d.see("Stopped claude.")
	for _, timer := range d.timers[confirmationLife] {
		d.handle(timer)
	}
	d.seeNo("Stopped claude.")
}

func TestAReviewShowsWhichIDsItNamesAsItIsTyped(t *testing.T) {
	p := newFixture(t)
	review := p.question(schemas.FormOne)
	review.Scope, review.Blocks, review.Reviewable = schemas.ScopeReport, schemas.BlocksNothing, []schemas.Reviewable{{ID: "PC-001", Name: "Cart"}}
	d := p.open(p.busy().ask(review))
	d.meet(review.ID)
	d.hit("tab", "tab")
	d.see("such as PC-001")
	d.write("pc-1 is two")
	d.see("About: PC-001 Cart")
	d.write(", like PC-7")
	d.see("The analysis has no PC-007.")
}
