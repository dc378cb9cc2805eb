package phases

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"

	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/projects"
	"okstra/internal/store/recorder"
	"okstra/panes"
	"okstra/phases/internal/supervisor"
	"okstra/phases/lead"
	"okstra/schemas"
)

// An aside is one read-only dispatch about a run's report: a question, or a translation.
type aside struct {
	about run.State
	// worker is "provider" or "provider:model", and empty for one that took part in the run.
	worker          string
	title, language string
}

// runAside keeps what do gives in a journal of its own, so the run and what comes next for the task stay as they are.
func runAside[T any](ctx context.Context, e *Engine, side aside, do func(*lead.Lead) (T, error)) (result T, err error) {
	about := side.about
	cfg, err := e.trustedConfig()
	if err != nil {
		return result, err
	}
	if err := e.requireOwn(ctx, about.Task); err != nil {
		return result, err
	}
	worker, err := replier(side.worker, about, cfg)
	if err != nil {
		return result, err
	}
	entered, err := projects.Project{Store: e.Store, Config: cfg}.Enter(ctx, about.Project)
	if err != nil {
		return result, err
	}
	journal, err := recorder.Create(entered.Store, about.Task, store.AskType, nil)
	if err != nil {
		return result, err
	}
	defer journal.Close()
	err = journal.Record(run.Started{Setup: run.Setup{
		Ref: journal.Ref(), Build: e.Build, SaidByID: true, Owner: rand.Text()[:12], Title: journal.Redact(side.title), Brief: about.Brief, Folder: about.Folder,
		Workers: []run.Worker{worker}, Request: run.Request{Language: side.language, Timeout: cmp.Or(cfg.Timeout, about.Request.Timeout)},
	}})
	if err != nil {
		return result, err
	}
	l := lead.New(ctx, lead.Hold(journal, lead.TaskType{Profile: run.Profile{Name: store.AskType}}), entered.Config, nil, panes.NewPty(), absentOperator{})
	result, err = do(l)

	ending, cancel := context.WithTimeout(context.WithoutCancel(ctx), supervisor.HaltPatience)
	defer cancel()
	undismissed := l.Dismiss(ending)
	if err != nil {
		return result, errors.Join(err, undismissed, journal.Record(run.Halted{Status: schemas.Interrupted, Reason: l.Redact(err.Error())}))
	}
	outcome := run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{Body: lead.JSON(result)}}
	return result, errors.Join(undismissed, journal.Record(run.Concluded{Outcome: outcome}, run.Finished{}))
}

// gatherOne returns the answer of an aside's worker. Its errors call that answer what.
func gatherOne[T any](ctx context.Context, l *lead.Lead, what string, batch lead.Batch[T]) (answer T, err error) {
	answers, err := lead.Gather(ctx, l, batch)
	s := l.State()
	_, paused := errors.AsType[run.Refusal](err) // as a run would, to ask what becomes of a worker that failed
	switch {
	case ctx.Err() != nil:
		return answer, fmt.Errorf("no %s: %w", what, run.ErrCancelled)
	case len(s.Violations) > 0:
		return answer, run.Refuse(schemas.ContractViolated, "The %s is not kept. %s", what, say.Join(s.Violations, " "))
	case err != nil && !paused:
		return answer, err
	case len(answers) == 0:
		return answer, lead.NoAnswer(s, batch.Key)
	}
	return answers[0].Value, nil
}

// replier seats the worker that is named, or else one of the run's that can still run here, its writer first.
func replier(spec string, about run.State, cfg config.Config) (run.Worker, error) {
	available := Providers(cfg)
	workers := slices.Concat(about.Active(run.RoleWriter), about.Active(run.RoleAnalyser))
	if i := slices.IndexFunc(workers, func(w run.Worker) bool { return slices.Contains(available, w.Provider) }); i >= 0 && spec == "" {
		spec = specOf(workers[i])
	}
	seat := run.Seat{Role: run.RoleAnalyser, Count: 1}
	a := admission{Admission: lead.Admission{Config: cfg}, taskType: lead.TaskType{Profile: run.Profile{Roles: []run.Seat{seat}}}}
	if spec == "" {
		usual, err := a.analysers(seat)
		if err != nil {
			return run.Worker{}, err
		}
		spec = usual[0]
	}
	if err := a.seat(seat.Role, spec); err != nil {
		return run.Worker{}, err
	}
	return a.roster[0], nil
}

// specOf writes a worker as the command line names one.
func specOf(w run.Worker) string {
	return config.Worker{Provider: w.Provider, Effort: w.Effort, Model: w.Model}.String()
}

// An absentOperator decides nothing, so that an aside fails where a run would wait.
type absentOperator struct{}

func (absentOperator) Witness(_, _ run.State)                 {}
func (absentOperator) Decide(run.State, run.Need) run.Command { return run.Command{Verb: run.Skip} }
