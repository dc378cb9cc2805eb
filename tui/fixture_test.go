package tui

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"okstra/internal/lang"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/schemas"
	"okstra/tui/internal/view"
)

var noon = time.Date(2026, 3, 4, 12, 0, 0, 0, time.UTC)

var latinWord = regexp.MustCompile(`[A-Za-z]{2,}`)

// A fixture is a real store, written to as a lead would.
type fixture struct {
	t     testing.TB
	store *store.Store
	host  *fakeHost
	// taint is added to every text that comes from outside.
	taint string
	// language is the console's. With noEnglish, no text from outside has a Latin letter.
	language  lang.Language
	noEnglish bool
	tasks     int
}

func newFixture(t testing.TB) *fixture {
	runs := store.Open(filepath.Join(t.TempDir(), "shop"))
	return &fixture{t: t, store: runs, host: &fakeHost{store: runs}}
}

func (p *fixture) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *fixture) say(words string) string {
	if p.noEnglish {
		words = latinWord.ReplaceAllStringFunc(words, func(word string) string {
			if word == "session" || word == "clock" { // a scene searches for these
				return word
			}
			return "글"
		})
	}
	return p.taint + words
}

func (p *fixture) drive(o Options) *driver {
	o.Language = string(p.language)
	if p.noEnglish {
		p.host.about = p.say("a task type")
	}
	return drive(p.t, o)
}

// open drives a console until it has the tasks and, if one is given, the run.
func (p *fixture) open(l *lead) *driver {
	o := Options{Store: p.store, Host: p.host}
	if l != nil {
		o.Open = &l.Ref
	}
	d := p.drive(o)
	d.until("the tasks and the run", func() bool { return d.env.Loaded && (l == nil || d.shown.Loaded && len(d.shown.Output) == l.logs) })
	return d
}

type lead struct {
	*fixture
	*store.Journal
	state run.State
	logs  int
}

// analysing returns a live run whose workers are in their first batch.
func (p *fixture) analysing(key, taskType string, workers ...string) *lead {
	title := p.say("빈 장바구니에서 checkout returns 500")
	p.must(p.store.SaveBrief(key, title, title))
	journal, err := p.store.NewRun(key, taskType)
	p.must(err)
	p.t.Cleanup(func() { _ = journal.Close() })
	p.tasks++
	l := &lead{fixture: p, Journal: journal}
	setup := run.Setup{
		Ref: l.Ref, Title: title, Brief: title, Rounds: 2, Request: run.Request{Type: taskType, Brief: title, Workers: workers},
		Phases: []run.Phase{run.PhaseIntake, run.PhaseAnalyse, run.PhaseVote, run.PhaseReport, run.PhasePersist},
	}
	events := []run.Event{
		run.BackendChosen{Backend: "tmux-pane"}, run.PhaseEntered{Phase: run.PhaseAnalyse},
		run.BatchOpened{Batch: run.Batch{Key: "analyse", Step: schemas.StepAnalyse, Workers: workers}},
	}
	for _, id := range workers {
		setup.Workers = append(setup.Workers, run.Worker{ID: id, Role: run.RoleAnalyser, Provider: id})
		events = append(events,
			run.DispatchStarted{Name: id, Batch: "analyse", Worker: id, Step: schemas.StepAnalyse},
			run.PaneOpened{Dispatch: id, Pane: run.Pane{Backend: "tmux-pane", ID: "%1"}})
	}
	setup.Workers[0].Model = p.say("opus")
	setup.Workers = append(setup.Workers, run.Worker{ID: run.WriterID, Role: run.RoleWriter, Provider: workers[0]})
	l.record(append([]run.Event{run.Started{Setup: setup}}, events...)...)
	return l
}

func (l *lead) record(events ...run.Event) *lead {
	var records []run.Record
	for i, event := range events {
		seq := l.state.Records + i + 1
		records = append(records, run.Record{Seq: seq, At: noon.Add(time.Duration(seq-60) * time.Second), Event: event})
	}
	stored, err := l.Append(records...)
	l.must(err)
	for _, r := range stored {
		l.state = l.state.Apply(r)
	}
	var task *store.Task
	l.must(l.store.Update(l.Ref.Task, func(t *store.Task) error {
		t.Put(l.state.Summary())
		task = t
		return nil
	}))
	task.Updated = noon.Add(-time.Duration(l.tasks) * 9 * time.Hour / 2) // the store reads the real clock
	l.must(disk.WriteJSON(filepath.Join(l.store.TaskDir(l.Ref.Task), "task.json"), task))
	return l
}

func (l *lead) print(worker, lines string, ago time.Duration) {
	if _, err := os.Stat(l.Dir.Log(worker)); err != nil {
		l.logs++
	}
	file, err := os.OpenFile(l.Dir.Log(worker), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	l.must(err)
	_, err = file.WriteString(l.say(lines) + "\n")
	l.must(err)
	l.must(file.Close())
	l.must(os.Chtimes(file.Name(), noon, noon.Add(-ago)))
}

// busy has a worker that talks, one that is silent in a pty, and one that is not logged in.
func (p *fixture) busy() *lead {
	l := p.analysing("shop/login-500", "error-analysis", "claude", "codex", "gemini")
	l.print("claude", "read  cart/total.go\ngrep  \"items[0]\"\n장바구니가 비어 있으면 합계 계산에서 0으로 나눕니다. The handler turns that panic into a 500.", time.Second)
	l.print("codex", "run   git log -3 -- cart/", 40*time.Second)
	p.must(disk.WriteJSON(l.Dir.Pulse("claude"), run.Pulse{Dispatch: "claude", Tokens: 18200}))
	return l.record(
		run.Noticed{Text: p.say("The snapshot holds uncommitted work.")},
		run.PaneOpened{Dispatch: "codex", Pane: run.Pane{Backend: view.PtyBackend}, Fallback: p.say("no room for a pane")},
		run.DispatchEnded{Dispatch: "gemini", Result: run.Result{Failure: schemas.FailureLogin, Reason: p.say("Not logged in. Run `gemini` once to log in.")}},
		run.Collected{Dispatch: "gemini"})
}

// steered has a tile for each thing that a note, a stall or a take-over can come to.
func (p *fixture) steered() *lead {
	l := p.analysing("shop/login-500", "error-analysis", "claude", "codex", "gemini", "worker-4", "worker-5")
	again := func(worker string, occasion run.Occasion) run.Event {
		return run.DispatchStarted{Name: worker + ".2", Batch: "analyse", Worker: worker, Step: schemas.StepAnalyse, Occasion: occasion, Notes: 1}
	}
	ended := func(worker string, failure schemas.Failure) run.Event {
		return run.DispatchEnded{Dispatch: worker, Result: run.Result{Failure: failure}}
	}
	l.record(run.NoteAdded{Text: "?"},
		run.NotePassed{Dispatch: "claude", Notes: 1, Delivery: run.InTurn}, run.NotePassed{Dispatch: "gemini", Notes: 1, Delivery: run.Later},
		ended("codex", schemas.FailurePaused), again("codex", run.AfterNote),
		ended("worker-4", schemas.FailurePaused), again("worker-4", run.ByHand),
		ended("worker-5", schemas.FailureStalled), again("worker-5", run.AfterStall))
	for _, worker := range []string{"claude", "codex", "gemini", "worker-4", "worker-5"} {
		l.print(worker, "read  cart/total.go", time.Second)
	}
	return l
}

func (p *fixture) crowded(n int) *lead {
	var workers []string
	for i := range n {
		workers = append(workers, fmt.Sprintf("worker-%d", i+1))
	}
	l := p.analysing("shop/crowd", "error-analysis", workers...)
	for _, id := range workers {
		l.print(id, "read  cart/"+id+".go\n합계를 확인하는 중입니다", 0)
	}
	return l
}

func (l *lead) voted() *lead {
	evidence := []schemas.Evidence{{
		Citation: schemas.Citation{Path: l.say("cart/total.go"), Line: 2, Quote: "sum / len(items)"}, Check: schemas.CheckOK,
		Excerpt: []string{"func mean(items []Item) int {", l.say("\treturn sum / len(items)")}, ExcerptLine: 1,
	}}
	vote := func(worker string, verdict schemas.Verdict) []schemas.Vote {
		return []schemas.Vote{{Worker: worker, Round: 1, Verdict: verdict, Reason: l.say("I opened the file and followed the call.")}}
	}
	usage := schemas.Usage{Input: 18000, Output: 200, Cost: new(0.42)}
	return l.record(
		run.DispatchEnded{Dispatch: "claude", Result: run.Result{Usage: usage}}, run.DispatchEnded{Dispatch: "codex", Result: run.Result{Usage: usage}},
		run.RoundOpened{Round: 1, Queue: 3},
		run.Tallied{Findings: []schemas.Finding{
			{ID: "F-001", Title: l.say("빈 장바구니는 0으로 나눈다"), Severity: "major", Class: schemas.FullConsensus, Authors: []string{"claude"}, Evidence: evidence, Votes: vote("codex", schemas.Agree)},
			{ID: "F-002", Title: l.say("The session clock is local"), Class: schemas.Contested, Authors: []string{"codex"}, Votes: vote("claude", schemas.Disagree)},
			{ID: "F-003", Title: l.say("A <script> | bar stays text"), Authors: []string{"codex"}},
		}})
}

func (p *fixture) question(form schemas.Form) schemas.Clarification {
	options := []string{p.say("Show an empty cart"), p.say("결제를 막는다"), p.say("Redirect to the shop")}
	return schemas.Clarification{ID: "C-001", Status: schemas.Open, Form: form, Question: schemas.Question{
		Statement: p.say("What should checkout do when the cart is empty?"), Checked: p.say("No test or document says."),
		Options: options, Recommended: options[1], Why: p.say("Nothing can be charged."), Blocks: schemas.BlocksNextPhase,
	}}
}

func (l *lead) ask(c schemas.Clarification) *lead {
	return l.record(run.QuestionRaised{Clarification: c})
}

func (l *lead) conclude(change func(*schemas.Conclusion)) *lead {
	outcome := run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{
		Verdict: l.say("cause-found"), Summary: l.say("An empty cart divides by zero."),
		Next: schemas.Next{Phase: "implementation-planning", Status: schemas.NextReady, Rationale: l.say("The cause rests on F-001.")},
	}}
	if change != nil {
		change(&outcome.Conclusion)
	}
	return l.record(run.Persisting{}, run.Concluded{Outcome: outcome})
}

func (l *lead) interim(c schemas.Conclusion) *lead {
	value, err := json.Marshal(c)
	l.must(err)
	stored, err := l.Append(run.Record{Seq: l.state.Records + 1, At: noon, Key: run.Interim.For("1").Key, Event: run.Remembered{Value: value}})
	l.must(err)
	l.state = l.state.Apply(stored[0])
	return l
}

func (l *lead) finish() *lead { return l.record(run.Finished{ReportPath: ".okstra/report.md"}) }

func (p *fixture) plan(c *schemas.Conclusion) {
	c.Plan = &schemas.PlanRecord{
		Digest: "d1", Gate: schemas.GatePassed, Commands: []string{p.say("sh test.sh"), "go vet ./..."},
		Warnings: []string{p.say("The plan saw uncommitted work.")},
	}
}

func (p *fixture) planned() *lead { return p.busy().voted().conclude(p.plan).finish() }
