package tui

import (
	"context"
	"errors"
	"strings"
	"testing"

	"okstra/internal/code/cite"
	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/schemas"
)

// What no test looks at succeeds.

func (h *fakeHost) Archive(task string, archived bool) error    { return h.store.Archive(task, archived) }
func (h *fakeHost) Rename(_, name string) (string, error)       { return name, nil }
func (h *fakeHost) Delete(_ context.Context, task string) error { return note(h, &h.deleted, task) }
func (h *fakeHost) StopAuto(string) error                       { return nil }
func (h *fakeHost) Follow(context.Context, string) error        { return nil }
func (h *fakeHost) StopFollowing(string) error                  { return nil }
func (h *fakeHost) HoldAuto(string) func()                      { return func() {} }
func (h *fakeHost) AlwaysTeardown(run.Teardown) error           { return nil }

func (h *fakeHost) Auto(context.Context, string) (run.Ref, error) { return h.started, nil }

func (h *fakeHost) Losses(context.Context, string) ([]string, error) { return h.losses, nil }

func (h *fakeHost) Worktrees(context.Context, run.Ref) ([]string, error) { return nil, nil }

func (h *fakeHost) TakeOver(context.Context, run.Ref, string) ([]string, error) {
	return []string{"true"}, nil
}

func (h *fakeHost) OpenPane(context.Context, string, []string) (bool, error) { return false, nil }

func (h *fakeHost) Locate(_ context.Context, _ run.Ref, c schemas.Citation) (string, int, error) {
	return cite.Locate([]string{h.store.Root()}, c)
}

func (h *fakeHost) Ask(_ context.Context, q ask.Question) (ask.Reply, error) {
	return ask.Reply{}, note(h, &h.questions, q)
}

func (p *fixture) reply(about run.Ref) ask.Reply {
	return ask.Reply{
		Question: ask.Question{About: about, Finding: "F-001", Text: p.say("Why only an empty cart?"), Worker: p.say("claude")},
		Summary:  p.say("Any other cart has at least one item, so the divisor is not 0."),
		Evidence: []schemas.Evidence{{Citation: schemas.Citation{Path: p.say("cart/total.go"), Line: 2, Quote: p.say("sum / len(items)")}, Check: schemas.CheckOK}},
	}
}

func TestARefusedQuestionStaysInItsField(t *testing.T) {
	p := newFixture(t)
	p.host.refusals = []error{errors.New("not logged in")}
	l := concluded(p)
	d := p.open(l)
	d.hit("v", "down", "a")
	d.write("why?")
	d.hit("enter", "enter")
	d.see("not logged in")
	d.hit("esc")
	d.see("┃ why?")
	d.hit("enter")
	if got := received(d, p.host, &p.host.questions); len(got) != 1 || got[0] != (ask.Question{About: l.Ref, Finding: "F-002", Text: "why?"}) {
		t.Errorf("asked %+v", got)
	}
}

func TestOnlyADeliberateKeyDeletes(t *testing.T) {
	p := newFixture(t)
	concluded(p)
	p.host.losses = append(strings.Split(strings.Repeat("a branch,", 40), ","), "the last loss")
	d := p.open(nil)
	d.hit("x")
	d.see("Delete shop/login-500?")
	d.hit("end", "y")
	d.pause()
	if d.hit("y", "enter"); d.awaited != nil {
		t.Fatal("a task was deleted before its losses had been read")
	}
	d.hit("end", "y")
	if got := received(d, p.host, &p.host.deleted); got[0] != "shop/login-500" {
		t.Errorf("deleted %q", got)
	}
}

func TestAnArchivedTaskLeavesTheInbox(t *testing.T) {
	p := newFixture(t)
	p.must(p.planned().Close())
	d := p.open(nil)
	d.see("1 needs you")
	d.hit("z")
	d.see("archived 1", "[all 0]")
	d.seeNo("1 needs you")
}

func TestAConsoleThatOnlyWatchesOffersNothingOfTheHosts(t *testing.T) {
	p := newFixture(t)
	l := voted(p).conclude(p.followUps).finish()
	d := drive(t, Options{Store: p.store, Open: &l.Ref})
	d.see("cause-found")
	d.write("a!gu")
	d.hit("esc")
	d.see("enter open")
	if d.write("zrxg"); len(d.modals) > 0 || d.starting != "" {
		t.Errorf("something was offered:\n%s", d.text())
	}
}
