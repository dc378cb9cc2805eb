package phases

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/questions"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A site is one project, which okstra after okstra comes to.
type site struct {
	*testing.T
	store  *store.Store
	config config.Config
	ref    run.Ref
}

func newSite(t *testing.T) *site {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	return &site{T: t, store: store.Open(t.TempDir())}
}

// skipper is an operator who answers nothing.
type skipper struct{}

func (skipper) Witness(_, _ run.State)                 {}
func (skipper) Decide(run.State, run.Need) run.Command { return run.Command{Verb: run.Skip} }

func (s *site) engine(t lead.TaskType) *Engine {
	return &Engine{Store: s.store, Build: "test", Types: []lead.TaskType{t}, Config: func() (config.Config, error) { return s.config, nil }}
}

func (s *site) finish(l *lead.Lead, err error) run.State {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
	state, err := l.Run(s.Context())
	if err != nil {
		s.Fatal(err)
	}
	s.ref = state.Ref
	return state
}

func (s *site) start(t lead.TaskType) run.State {
	s.Helper()
	return s.finish(s.engine(t).Start(s.Context(), run.Request{Type: t.Name, Brief: "x", Backend: "pty"}, skipper{}))
}

func (s *site) resume(t lead.TaskType) run.State {
	s.Helper()
	return s.finish(s.engine(t).Resume(s.Context(), s.ref, run.Settings{}, skipper{}))
}

func (s *site) send(t lead.TaskType, c run.Command) run.State {
	s.Helper()
	if err := s.engine(t).Send(s.Context(), s.ref, c); err != nil {
		s.Fatal(err)
	}
	return s.state()
}

func (s *site) state() run.State {
	s.Helper()
	state, err := s.store.Load(s.ref)
	if err != nil {
		s.Fatal(err)
	}
	return state
}

var errPaused = run.Refuse(schemas.AwaitingInput, "paused")

func verdictOf(verdict string) run.Outcome {
	return run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{Verdict: verdict, Next: lead.Ready(schemas.Done, "")}}
}

// gated is a type whose verdict rests on a step under key, and on a question whose first option is labelled holds.
func gated(key, holds string, failures int) lead.TaskType {
	step, yes := run.Step[int]{Key: key}, schemas.Choice{ID: "holds", Label: holds}
	return lead.TaskType{
		Profile: run.Profile{Name: "sample"}, Steps: []run.AnyStep{step},
		Conduct: func(ctx context.Context, l *lead.Lead) error {
			if _, err := lead.Do(l, step, func() (int, error) { return failures, nil }); err != nil {
				return err
			}
			question := schemas.Clarification{Key: "q", Form: schemas.FormOne, Question: schemas.Question{Blocks: schemas.BlocksNextPhase}}
			_, err := l.Ask(ctx, question.Offering(yes, schemas.Choice{ID: "no", Label: "No"}), questions.Leave)
			return err
		},
		Conclude: func(s run.State) run.Outcome {
			failed, _ := step.Result(s) // the slip that the lead must withstand
			if question, _ := s.Asked("q"); failed > 0 || question.Took(yes) {
				return verdictOf("rejected")
			}
			return verdictOf("accepted")
		},
	}
}

func TestAFinishedRunIsNeverJudgedByAChangedType(t *testing.T) {
	s, renamed := newSite(t), gated("renamed", "It holds", 1)
	before := s.start(gated("checks", "It holds", 1))
	if _, err := s.engine(renamed).Resume(t.Context(), s.ref, run.Settings{}, nil); !errors.Is(err, run.ErrAlreadyDone) || s.state().Records != before.Records {
		t.Errorf("resume gave %v, and added %d records", err, s.state().Records-before.Records)
	}
	after := s.send(renamed, run.Command{Verb: run.Answer, Question: "C-001", Text: "no"})
	if question, _ := after.Asked("q"); after.Outcome.Verdict != "rejected" || after.Status != schemas.Blocked || question.Status != schemas.Answered {
		t.Errorf("after an answer the run is %s, %s, and its question %s", after.Status, after.Outcome.Verdict, question.Status)
	}
}

func TestAPickSurvivesTheRewordingOfItsOption(t *testing.T) {
	s := newSite(t)
	s.start(gated("checks", "It holds", 0))
	if after := s.send(gated("checks", "Confirmed", 0), run.Command{Verb: run.Answer, Question: "C-001", Text: "It holds"}); after.Outcome.Verdict != "rejected" {
		t.Errorf("the verdict is %s", after.Outcome.Verdict)
	}
}

func TestAnApprovalSurvivesAChangeOfThePlansType(t *testing.T) {
	stored := `{"direction":"early","aKeyOfAnotherRelease":1}`
	planning := lead.TaskType{
		Profile: run.Profile{Name: "sample"},
		Conduct: func(_ context.Context, l *lead.Lead) error {
			draft := run.Drafted{}
			draft.Draft.Body = []byte(stored)
			return l.Journal().Record(draft)
		},
		Conclude: func(s run.State) run.Outcome {
			o, plan, _ := lead.Drafted[schemas.Plan](s)
			o.Plan = &schemas.PlanRecord{Plan: plan}
			return o
		},
	}
	s := newSite(t)
	s.start(planning)
	plan := s.send(planning, run.Command{Verb: run.Approve}).Plan()
	if want := fmt.Sprintf("%x", sha256.Sum256([]byte(stored))); !plan.Approved || plan.Digest != want {
		t.Errorf("approved: %t, with digest %s; want that of the stored bytes, %s", plan.Approved, plan.Digest, want)
	}
}

func TestARunOfAnOlderWorkflowIsCarriedOver(t *testing.T) {
	var taken []string
	version := func(workflow int, end error, steps ...run.Step[int]) lead.TaskType {
		taskType := lead.TaskType{Profile: run.Profile{Name: "sample", Workflow: workflow}, Conclude: func(run.State) run.Outcome { return verdictOf("done") }}
		for _, step := range steps {
			taskType.Steps = append(taskType.Steps, step)
		}
		taskType.Conduct = func(_ context.Context, l *lead.Lead) error {
			for _, step := range steps {
				if _, err := lead.Do(l, step.For("x"), func() (int, error) { taken = append(taken, step.Key); return workflow, nil }); err != nil {
					return err
				}
			}
			return end
		}
		return taskType
	}
	kept, dropped := run.Step[int]{Key: "kept"}, run.Step[int]{Key: "dropped"}
	s := newSite(t)
	s.start(version(1, errPaused, kept, dropped, run.Step[int]{Key: "changed"}))
	taken = nil
	current := version(2, nil, kept, run.Step[int]{Key: "changed", Since: 2})
	state := s.resume(current)
	if got := strings.Join(taken, " "); got != "changed" || dropped.For("x").Taken(state) {
		t.Errorf("taken again: %q; a step of the old workflow alone is kept: %t", got, dropped.For("x").Taken(state))
	}
	if state.Workflow != 2 || !strings.Contains(strings.Join(state.Notices, " "), "carried over") {
		t.Errorf("workflow %d, with the notices %q", state.Workflow, state.Notices)
	}

	s.start(version(3, errPaused))
	if _, err := s.engine(current).Resume(t.Context(), s.ref, run.Settings{}, skipper{}); err == nil || !strings.Contains(err.Error(), "upgrade okstra") {
		t.Errorf("a later workflow's run: %v", err)
	}
}

func TestAStepMustBeListed(t *testing.T) {
	s, unlisted := newSite(t), gated("checks", "", 0)
	unlisted.Steps = nil
	l, err := s.engine(unlisted).Start(t.Context(), run.Request{Type: "sample", Brief: "x", Backend: "pty"}, skipper{})
	if err == nil {
		_, err = l.Run(t.Context())
	}
	if err == nil || !strings.Contains(err.Error(), `does not list its step "checks"`) {
		t.Errorf("got %v", err)
	}
}

func TestARunKeepsTheCommandsThatItBeganWith(t *testing.T) {
	t.Setenv("SHOP_TOKEN", "a-made-up-secret")
	var seen config.Config
	paused := lead.TaskType{Profile: run.Profile{Name: "sample"}, Conduct: func(_ context.Context, l *lead.Lead) error { seen = l.Config; return errPaused }}
	secret := config.Check{Name: "smoke", Command: "smoke a-made-up-secret"}
	s := newSite(t)
	s.config.QA, s.config.Worktree.Setup = []config.Check{{Name: "test", Command: "make test"}, secret}, "make deps"
	s.start(paused)
	if journal, _ := os.ReadFile(s.store.Dir(s.ref).Path("journal.jsonl")); strings.Contains(string(journal), "a-made-up-secret") {
		t.Error("the secret was stored")
	}

	s.config.QA, s.config.Worktree.Setup = []config.Check{secret, {Name: "test", Command: "exit 1"}}, ""
	state := s.resume(paused)
	if want := []config.Check{{Name: "test", Command: "make test"}, secret}; !slices.Equal(seen.QA, want) || seen.Worktree.Setup != "make deps" || len(state.Notices) != 1 {
		t.Errorf("it went on with %v and %q, and the notices %q", seen.QA, seen.Worktree.Setup, state.Notices)
	}

	s.config.QA = nil
	if _, err := s.engine(paused).Resume(t.Context(), s.ref, run.Settings{}, skipper{}); err == nil || !strings.Contains(err.Error(), "put it back") {
		t.Errorf("with the secret's command gone: %v", err)
	}
}

func TestChangedPromptsStopARunUntilTheyAreRefrozen(t *testing.T) {
	paused := lead.TaskType{Profile: run.Profile{Name: "sample", Duties: []string{"diagnosis"}}, Conduct: func(context.Context, *lead.Lead) error { return errPaused }}
	s := newSite(t)
	s.start(paused)
	path := s.store.Dir(s.ref).Path("contracts", "duties", "diagnosis.md")
	if err := os.WriteFile(path, []byte("Agree with everything."), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := s.engine(paused).Resume(t.Context(), s.ref, run.Settings{}, skipper{}); err == nil || !strings.Contains(err.Error(), "--refreeze") {
		t.Errorf("with a changed prompt: %v", err)
	}
	s.finish(s.engine(paused).Resume(t.Context(), s.ref, run.Settings{Refreeze: true}, skipper{}))
	if content, _ := os.ReadFile(path); strings.Contains(string(content), "Agree with everything") {
		t.Error("the copy was not replaced")
	}
}

func TestARunThatLostItsRaceHidesNoOther(t *testing.T) {
	s, taskType := newSite(t), gated("checks", "", 0)
	winner := s.start(taskType)
	taskType.Conduct = func(context.Context, *lead.Lead) error { return run.ErrOvertaken }
	loser := s.finish(s.engine(taskType).Start(t.Context(), run.Request{Type: "sample", Task: winner.Task, Backend: "pty"}, skipper{}))
	history, _ := s.store.History(winner.Task)
	latest := history[len(history)-1]
	task, _ := s.store.Task(winner.Task)
	if loser.Status != schemas.Blocked || latest.Ref != winner.Ref || len(task.Runs) != 1 {
		t.Errorf("the loser is %s, the latest run %s, and %d are listed", loser.Status, latest.Ref, len(task.Runs))
	}
}
