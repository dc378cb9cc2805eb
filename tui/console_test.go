package tui

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/google/go-cmp/cmp"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

func (p *fixture) wantRequest(d *driver, want run.Request) {
	p.t.Helper()
	if diff := cmp.Diff([]run.Request{want}, received(d, p.host, &p.host.requests)); diff != "" {
		p.t.Errorf("the host got other requests:\n%s", diff)
	}
}

func (d *driver) awaitExit() { d.until("the console to quit", func() bool { return d.quit }) }

func TestStartAsksForTrustAndThenShowsTheRun(t *testing.T) {
	p := newFixture(t)
	p.host.started, p.host.refusals = p.busy().Ref, []error{fmt.Errorf("start: %w", &config.Untrusted{Digest: "abc"})}
	d := drive(t, Options{Store: p.store, Host: p.host, Start: &run.Request{Type: "error-analysis"}})
	d.see("Starting error-analysis")
	d.meet("Trust")
	d.hit("y")
	d.see("● analyse")
	if got := received(d, p.host, &p.host.trusted); got[0] != "abc" || d.last.Ref != p.host.started {
		t.Errorf("trusted %q and showed %s", got, d.last)
	}
}

func TestARefusedStartEndsTheConsole(t *testing.T) {
	for name, refusal := range map[string]error{"gate": errors.New("no plan"), "trust": &config.Untrusted{}} {
		t.Run(name, func(t *testing.T) {
			p := newFixture(t)
			p.host.refusals = []error{refusal}
			d := drive(t, Options{Store: p.store, Host: p.host, Start: &run.Request{}})
			if name == "trust" {
				d.meet("Trust")
				d.hit("esc")
			}
			if d.awaitExit(); !errors.Is(d.fatal, refusal) {
				t.Errorf("ended with %v, want %v", d.fatal, refusal)
			}
			if _, err := os.Stat(p.store.Root()); err == nil {
				t.Error("the console wrote to the project")
			}
		})
	}
}

func TestQuitting(t *testing.T) {
	cancel := []run.Command{{Verb: run.Cancel}}
	for keys, want := range map[[2]string][]run.Command{{"q", "s"}: cancel, {"q", "l"}: nil, {"ctrl+c", "ctrl+c"}: cancel} {
		t.Run(keys[1], func(t *testing.T) {
			p := newFixture(t)
			p.analysing("shop/other", "implementation-planning", "claude") // it is neither on screen nor started here
			d := p.open(p.busy())
			d.hit(keys[0])
			d.see("Quit with 1 live run?")
			d.hit(keys[1])
			d.awaitExit()
			if diff := cmp.Diff(want, p.host.commands); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestQuittingWaitsForARunThatIsStarting(t *testing.T) {
	p := newFixture(t)
	ref := p.busy().Ref
	p.host.started, p.host.starts = ref, make(chan struct{})
	d := drive(t, Options{Store: p.store, Host: p.host, Start: &run.Request{}})
	d.hit("q")
	d.see("Waiting for the run to start")
	close(p.host.starts)
	d.see("Quit with 1 live run?")
}

func TestQuittingWaitsForWhatWasDecided(t *testing.T) {
	for name, refusal := range map[string]error{"done": nil, "refused": errors.New("the pane would not close")} {
		t.Run(name, func(t *testing.T) {
			p := newFixture(t)
			d := p.open(concluded(p))
			hostAnswers, carriedOut := make(chan error), false
			d.call(func() error { return <-hostAnswers }, func() { carriedOut = true })
			d.hit("q")
			if hostAnswers <- refusal; refusal != nil {
				d.see(refusal.Error())
			} else {
				d.awaitExit()
			}
			if want := refusal == nil; carriedOut != want || d.quit != want {
				t.Errorf("it was carried out: %t, and the console has quit: %t", carriedOut, d.quit)
			}
		})
	}
}

func TestOneKeyTakesTheNextStepOnce(t *testing.T) {
	p := newFixture(t)
	d := p.open(concluded(p))
	p.host.started = p.analysing("shop/other", "implementation-planning", "claude").Ref
	d.hit("s", "s")
	d.see("shop/other · implementation-planning")
	p.wantRequest(d, run.Request{Task: "shop/login-500"})
}

func TestARerunIsOfferedFirst(t *testing.T) {
	for key, want := range map[string]run.Request{
		"s": {Task: "shop/login-500", Type: "error-analysis", Workers: []string{"claude", "codex", "gemini"}},
		"o": {Task: "shop/login-500", Type: "implementation-planning"},
	} {
		p := newFixture(t)
		d := p.open(voted(p).conclude(func(c *schemas.Conclusion) { c.Rerun = []string{"C-001"} }).finish())
		d.see("s re-run error-analysis", "o go on anyway")
		d.hit(key)
		p.wantRequest(d, want)
	}
}

func TestARunWhoseLeadDiesIsOfferedForResume(t *testing.T) {
	p := newFixture(t)
	l := p.busy()
	d := p.open(l)
	p.must(l.Close())
	d.see("‖ interrupted", "s resume")
	d.hit("esc")
	d.see("interrupted 1", "s resume")
	d.hit("s")
	if got := received(d, p.host, &p.host.resumed); got[0] != l.Ref {
		t.Errorf("resumed %s, want %s", got[0], l.Ref)
	}
}

func TestChainedRunsAreFollowed(t *testing.T) {
	p := newFixture(t)
	d := p.open(concluded(p))
	p.analysing("shop/login-500", "implementation", "claude")
	d.see("shop/login-500 · implementation ")
}

func TestTheClockRunsOnlyWhileTheRunDoes(t *testing.T) {
	p := newFixture(t)
	l := p.busy()
	d := p.open(l)
	if n := len(d.timers[time.Second]); n != 1 {
		t.Fatalf("a live run has %d timers, want 1", n)
	}
	l.conclude(nil).finish()
	d.see("✓ completed")
	d.handle(d.timers[time.Second][0])
	if n := len(d.timers[time.Second]); n != 1 {
		t.Error("the timer went on after the run had ended")
	}
}

func TestTilesShowOutputAndRateLimits(t *testing.T) {
	p := newFixture(t)
	l := p.busy()
	d := p.open(l)
	l.print("claude", "a new line", 0)
	d.see("a new line")
	p.must(disk.WriteJSON(l.Dir.Pulse("claude"), run.Pulse{Dispatch: "claude", Limited: true, RetryAt: noon.Add(42 * time.Second)}))
	d.see("retry in 0:42")
	l.record(
		run.DispatchEnded{Dispatch: "codex", Result: run.Result{Failure: schemas.FailureRateLimit}},
		run.BackedOff{Dispatch: "codex", Until: noon.Add(90 * time.Second)}, run.PhaseEntered{Phase: "unheard-of"})
	d.see("◷ codex", "retry in 1:30", "● unheard-of")
}

func TestZoomHoldsStillWhileScrolledBack(t *testing.T) {
	p := newFixture(t)
	l := p.busy()
	l.print("claude", strings.Repeat("filler that pushes the start out of the tail\n", 2000)+"the last line", 0)
	d := p.open(l)
	d.hit("enter")
	d.see("the last line")
	d.hit("home")
	d.see("read  cart/total.go")
	l.print("claude", "news", 0)
	d.until("the news", func() bool { return strings.HasSuffix(d.shown.Output["claude"].Text, "news\n") })
	d.see("read  cart/total.go")
	d.handle(tea.MouseWheelMsg{Button: tea.MouseWheelDown})
	d.seeNo("read  cart/total.go")
	d.hit("end")
	d.see("news")
}

func TestADamagedRunIsNamed(t *testing.T) {
	p := newFixture(t)
	l := p.busy()
	p.must(os.WriteFile(l.Dir.Path("journal.jsonl"), []byte("not a record\n"), 0o600))
	drive(t, Options{Store: p.store, Open: &l.Ref}).see("damaged")
}

func TestFollowUpsBecomeTasks(t *testing.T) {
	d := scenes["follow-ups"](newFixture(t))
	d.hit("enter")
	d.see("is a task")
	d.hit("esc", "esc")
	d.see("shop/add-test", "not started")
}

func TestTheFormAsksOnlyForWhatWasChanged(t *testing.T) {
	p := newFixture(t)
	d := fillForm(p)
	d.hit("esc", "n", "tab", "tab")
	d.write("shop/cart")
	d.hit("tab", "tab", "right")
	d.write("pro")
	d.hit("tab", "tab", "left", "tab", "tab")
	d.write("sh test.sh")
	d.hit("tab")
	d.write("Mind tax.")
	d.hit("tab")
	d.write("shop/a, b")
	p.host.started = p.busy().Ref
	d.hit("enter")
	d.see("--workers claude,gemini:pro")
	d.hit("enter")
	p.wantRequest(d, run.Request{
		Type: "error-analysis", Task: "shop/cart", Brief: "빈 장바구니에서 checkout returns 500",
		Workers: []string{"claude", "gemini:pro"}, Critic: "gemini", Options: map[string]string{"repro": "sh test.sh"},
		Directive: "Mind tax.", Related: []string{"shop/a", "b"},
	})
	d.see("● analyse")
	d.hit("esc", "n")
	d.see("What goes wrong")
}

func TestTheCatalogueGivesTheFormItsModels(t *testing.T) {
	d := fillForm(newFixture(t))
	d.hit("esc", "n", "tab", "tab", "tab", "ctrl+n", "ctrl+n", "tab", "ctrl+n", "enter")
	d.see("--workers claude:opus,codex:gpt-6.1-sol")
	d.hit("esc", "up", "ctrl+n", "ctrl+n", "ctrl+n", "enter")
	d.see("--workers claude,codex:gpt-6.1-sol")
}

func TestHomeKeepsItsSelectionAndFilters(t *testing.T) {
	p := newFixture(t)
	d := scenes["home"](p)
	d.hit("down")
	p.analysing("shop/newcomer", "error-analysis", "claude")
	d.resize(160, 24)
	d.see("shop/newcomer", "› ● shop/slow-search")
	d.hit("tab")
	d.see("[needs you 1]", "› ? shop/결제-오류")
	d.seeNo("shop/newcomer")
}

func BenchmarkHomeWithAThousandTasks(b *testing.B) {
	d := newFixture(b).open(nil)
	tasks := make([]store.Task, 1000)
	for i := range tasks {
		key := fmt.Sprintf("shop/task-%d", i)
		tasks[i] = store.Task{Key: key, Title: key, Runs: []run.Summary{{Ref: run.Ref{Task: key}, Status: schemas.Completed}}}
	}
	d.resize(160, 48)
	for b.Loop() {
		d.setTasks("", tasks)
		d.View()
	}
}

func TestAQuestionThatCanWaitInterruptsOnlyTheRunThatAskedIt(t *testing.T) {
	p := newFixture(t)
	earlier, own := p.question(schemas.FormOne), p.question(schemas.FormOne)
	earlier.Blocks, earlier.Inherited = schemas.BlocksNothing, true
	own.ID, own.Blocks = "C-002", schemas.BlocksNothing
	d := p.open(p.busy().ask(earlier).ask(own))
	d.meet("Question · C-002")
	d.hit("esc")
	d.see("i to decide")
	d.seeNo("Question · C-001")
}
