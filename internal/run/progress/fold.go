package progress

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/run"
	"okstra/schemas"
)

// A file may be of any length, so the state keeps only the latest of each.
const (
	mostFeed    = 2000
	mostTracked = 256 // dispatches, workers and questions
)

// Fold returns s after a checkpoint that was seen at the given time. One that is unknown only joins the feed.
//
// Checkpoints say less than a journal. A vote or a report counts as completed
// once the run has moved on, and a question stays open, since no line says otherwise.
func Fold(s run.State, checkpoint string, at time.Time) run.State {
	feed := append(slices.Clip(latest(s.Feed, mostFeed-1)), run.Checkpoint{At: at, Text: checkpoint})
	records := s.Records + 1
	f := folder{State: s, at: at}
	if s.Status == "" || checkpoint == "phase-1-intake reading task bundle" {
		f.start()
	}
	name, rest, _ := strings.Cut(checkpoint, " ")
	f.read(name, rest)
	s = f.State
	s.Feed, s.Records, s.Updated = feed, records, at
	s.Dispatches, s.Workers = latest(s.Dispatches, mostTracked), latest(s.Workers, mostTracked)
	s.Clarifications = latest(s.Clarifications, mostTracked)
	return s
}

func latest[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }

// A folder turns a checkpoint back into the events that it stands for.
type folder struct {
	run.State
	at time.Time
}

func (f *folder) apply(event run.Event) { f.State = f.Apply(run.Record{At: f.at, Event: event}) }

// start begins a run. The same text may hold several, one after the other.
func (f *folder) start() {
	setup := run.Setup{Ref: f.Ref, Title: f.Title, Phases: []run.Phase{
		run.PhaseIntake, run.PhaseAnalyse, run.PhaseVote, run.PhaseReport, run.PhasePersist,
	}}
	f.State = run.State{}
	f.apply(run.Started{Setup: setup})
}

func (f *folder) read(name, rest string) {
	round, _ := strconv.Atoi(Value(rest, "round"))
	switch name {
	case "phase-2-prompts", "phase-5-poll":
		f.Phase = run.PhaseAnalyse
	case "phase-3-team-create":
		f.Phase, f.Backend = run.PhaseAnalyse, Value(rest, "backend")
	case "phase-4-dispatch":
		f.Phase = run.PhaseAnalyse
		f.dispatch(analyser(rest), schemas.StepAnalyse)
	case "phase-5-collect":
		f.collect(analyser(rest), schemas.DispatchStatus(Value(rest, "status")))
	case "phase-batch-cleanup", "phase-7-teardown":
		f.endBatch()
	case "phase-5.5-convergence":
		f.apply(run.RoundOpened{Round: round})
		f.vote(schemas.StepVote)
	case "phase-5.6-critic":
		critic := run.Worker{ID: string(run.RoleCritic), Role: run.RoleCritic, Provider: Value(rest, "provider")}
		f.dispatch(critic, schemas.StepCritic)
		f.collect(critic, schemas.DispatchCompleted)
	case "phase-6-synthesis":
		f.endBatch()
		f.apply(run.WriterCalled{})
		f.dispatch(run.Worker{ID: run.WriterID, Role: run.RoleWriter}, schemas.StepReport)
	case "phase-5.5.9-plan-verify":
		if !slices.Contains(f.Phases, run.PhasePlanVote) {
			f.Phases = slices.Insert(slices.Clone(f.Phases), max(len(f.Phases)-1, 0), run.PhasePlanVote)
		}
		f.apply(run.PlanRoundOpened{Round: round})
		f.vote(schemas.StepPlanVote)
	case "user-confirm":
		f.ask(rest)
	case "phase-7-persist":
		f.endBatch()
		f.apply(run.Persisting{})
	case "complete":
		f.endBatch()
		f.apply(run.Finished{ReportPath: strings.TrimPrefix(rest, "final-report=")})
		f.Status, f.Phase, f.Ended = schemas.Completed, run.PhasePersist, f.at
	}
}

// Value returns what follows "key=" among words.
func Value(words, key string) string {
	for word := range strings.FieldsSeq(words) {
		if v, ok := strings.CutPrefix(word, key+"="); ok {
			return v
		}
	}
	return ""
}

func analyser(words string) run.Worker {
	w := run.Worker{ID: Value(words, "worker"), Role: run.RoleAnalyser}
	if _, model, _ := strings.Cut(words, "model="); model != "default" {
		w.Model = model // it comes last, and may hold spaces
	}
	if w.ID == string(run.RoleExecutor) {
		w.Role = run.RoleExecutor
	}
	return w
}

func (f *folder) dispatch(w run.Worker, step schemas.Step) {
	if w.ID == "" {
		return
	}
	if _, known := f.Worker(w.ID); !known {
		f.Workers = append(slices.Clip(f.Workers), w)
	}
	if d, _ := f.Latest(w.ID); !d.Running() {
		f.apply(run.DispatchStarted{Name: fmt.Sprintf("%s-%d", w.ID, f.Records), Worker: w.ID, Step: step})
	}
}

func (f *folder) collect(w run.Worker, status schemas.DispatchStatus) {
	f.dispatch(w, schemas.StepAnalyse) // a retry, or the text starts in the middle of a run
	var result run.Result
	switch status {
	case schemas.DispatchCompleted:
	case schemas.DispatchTimeout:
		result.Failure = schemas.FailureTimeout
	case schemas.DispatchNotRun:
		result.Failure = schemas.FailureNotRun
	default:
		result.Failure = schemas.FailureCrash
	}
	if d, ok := f.Latest(w.ID); ok {
		f.apply(run.DispatchEnded{Dispatch: d.Name, Result: result})
	}
}

func (f *folder) endBatch() {
	for _, d := range f.Dispatches {
		if d.Running() {
			f.apply(run.DispatchEnded{Dispatch: d.Name})
		}
	}
}

// vote starts a round for the analysers that are still in.
func (f *folder) vote(step schemas.Step) {
	f.endBatch()
	for _, w := range f.Active(run.RoleAnalyser) {
		if d, _ := f.Latest(w.ID); d.Status == schemas.DispatchCompleted {
			f.dispatch(w, step)
		}
	}
}

func (f *folder) ask(words string) {
	id, statement, _ := strings.Cut(words, " ")
	if _, asked := f.Clarification(id); asked || id == "" {
		return
	}
	f.apply(run.QuestionRaised{Clarification: schemas.Clarification{
		ID: id, Status: schemas.Open, Question: schemas.Question{Statement: statement, Blocks: schemas.BlocksNothing},
	}})
}
