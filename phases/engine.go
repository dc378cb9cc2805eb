// Package phases admits a request, and starts or resumes the run of it. What a run then does is in
// package lead, and in the package of its task type.
package phases

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/internal/store"
	"okstra/internal/store/recorder"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/panes"
	"okstra/phases/internal/frozen"
	"okstra/phases/lead"
	"okstra/schemas"
)

// An Engine makes the leads of one project's runs.
type Engine struct {
	Store *store.Store
	// Dir is where the operator started. Folder is its place in the project, and empty at the root.
	Dir, Folder string
	// Roaming says that the terminal where the operator started may have gone. A backend that cannot be had then gives way to ptys.
	Roaming atomic.Bool
	// Build names this okstra, for the runs to record.
	Build string
	// Types is the catalog, in lifecycle order.
	Types []lead.TaskType
	// Config returns the project's config as it is now.
	Config func() (config.Config, error)
}

// Type returns the task type called name.
func (e *Engine) Type(name string) (lead.TaskType, error) {
	if t, ok := list.Find(e.Types, func(t lead.TaskType) bool { return t.Name == name }); ok {
		return t, nil
	}
	return lead.TaskType{}, unknown("task type", name, namesOf(e.Types))
}

func namesOf(types []lead.TaskType) []string {
	return list.Map(types, func(t lead.TaskType) string { return t.Name })
}

// precedes reports whether task type a comes no later than b in the lifecycle.
func (e *Engine) precedes(a, b string) bool {
	names := namesOf(e.Types)
	return slices.Index(names, a) <= slices.Index(names, b)
}

// Preview says what [Engine.Start] would start, or why it would not, and changes nothing.
func (e *Engine) Preview(ctx context.Context, request run.Request) (run.Preview, error) {
	if s, found, err := e.unfinishedRun(request); err != nil {
		return run.Preview{}, err
	} else if found {
		return e.previewResume(ctx, request, s)
	}
	a, err := e.admit(ctx, request, true)
	if err != nil {
		return run.Preview{}, err
	}
	if a.Request.Backend != "" {
		if _, err := e.detect(ctx, a.Request.Backend, "preview", a.Config); err != nil {
			return run.Preview{}, err
		}
	}
	preview := a.preview()
	if preview.Most > 0 {
		preview.Prompts, preview.Least = a.estimate()
	}
	return preview, nil
}

func (a *admission) preview() run.Preview {
	available := Providers(a.Config)
	for _, w := range a.roster {
		if !slices.Contains(available, w.Provider) {
			a.notices = append(a.notices, say.F("%s would not run: %s is not installed.", w.ID, w.Provider))
		}
	}
	fewest, most := a.dispatches()
	return run.Preview{Request: a.Request, Roster: a.roster, Fewest: fewest, Most: most, Notices: a.notices}
}

// Start makes a run and returns its lead, ready for [lead.Lead.Run]. A request with no type takes the
// task's next step, which for an unfinished run is to resume it with the request's settings.
// After an error nothing has been started.
func (e *Engine) Start(ctx context.Context, request run.Request, operator run.Operator) (*lead.Lead, error) {
	if s, found, err := e.unfinishedRun(request); err != nil {
		return nil, err
	} else if found {
		return e.resumeFor(ctx, request, s.Ref, operator)
	}
	a, err := e.admit(ctx, request, false)
	if err != nil {
		return nil, err
	}
	owner := rand.Text()[:12]
	backend, err := e.detect(ctx, a.Request.Backend, owner, a.Config)
	if err != nil {
		return nil, err
	}
	journal, err := a.begin(ctx, owner, operator)
	if errors.Is(err, errKeyTaken) {
		return e.Start(ctx, request, operator)
	} else if err != nil {
		return nil, err
	}
	return lead.New(ctx, lead.Hold(journal, a.taskType), a.Config, a.History, backend, operator), nil
}

// begin saves the task and the first records of its run.
func (a *admission) begin(ctx context.Context, owner string, operator run.Operator) (*recorder.Recorder, error) {
	unlock, err := a.lockTask(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := a.saveTask(); err != nil {
		return nil, err
	}
	if err := a.Home.Store.SaveImages(a.images); err != nil {
		return nil, err
	}
	journal, err := recorder.Create(a.Store, a.Request.Task, a.taskType.Name, operator)
	if err != nil {
		return nil, err
	}
	contracts, err := frozen.Prompts(journal.Dir(), a.taskType.Profile)
	if err == nil {
		err = journal.Record(a.started(journal.Ref(), owner), contracts, frozen.Commands(a.Config))
	}
	if err != nil {
		return nil, errors.Join(err, journal.Close())
	}
	return journal, nil
}

// Contracts lists the prompt templates that a task type needs.
func (e *Engine) Contracts(taskType string) ([]run.Contract, error) {
	t, err := e.Type(taskType)
	if err != nil {
		return nil, err
	}
	return frozen.Contracts(t.Profile)
}

// Send gives a command to a run of another process, or to one with no lead.
// An answer or an approval that comes after the report goes into the report.
// A command that a parked run needs a lead for fails with [run.ErrParked]; see [Engine.Wake].
func (e *Engine) Send(ctx context.Context, ref run.Ref, command run.Command) error {
	command.Text = secret.OfEnv().Redact(command.Text)
	for {
		state, err := e.Store.Load(ref)
		if err == nil {
			err = state.Check(command)
		}
		if err != nil {
			return err
		}
		if state.Led() {
			if err = e.Store.Post(ctx, ref, command); !errors.Is(err, store.ErrNoLead) {
				return err
			}
		}
		err = e.holding(ref, func(r lead.Held) error {
			switch parked := r.Journal().State().Parked != nil; {
			case command.Verb == run.Focus:
				return r.BareSupervisor().Focus(ctx, command.Worker)
			case parked && command.Verb == run.Cancel:
				undismissed := r.BareSupervisor().Dismiss(ctx)
				return errors.Join(undismissed, r.Journal().Record(run.Halted{Status: schemas.Cancelled, Reason: run.ErrCancelled.Error()}))
			case parked && command.Verb != run.Note:
				return run.ErrParked
			}
			if err := r.Decide(command); err != nil || command.Verb != run.Clean {
				return err
			}
			return r.BareSupervisor().Teardown(ctx)
		})
		if _, held := errors.AsType[store.HeldError](err); !held || ctx.Err() != nil {
			return err
		}
	}
}

// Reclaim closes the panes that a run with no lead has left, and counts them. Those of workers that still run stay.
func (e *Engine) Reclaim(ctx context.Context, ref run.Ref) (closed int, err error) {
	err = e.holding(ref, func(r lead.Held) (err error) {
		closed, err = r.BareSupervisor().ReclaimIdle(ctx)
		return err
	})
	return closed, err
}

// hold takes the lock of a run that has no lead.
func (e *Engine) hold(ref run.Ref, operator run.Operator) (lead.Held, error) {
	taskType, err := e.Type(ref.Type)
	if err != nil {
		return lead.Held{}, err
	}
	journal, err := recorder.Open(e.Store, ref, operator)
	return lead.Hold(journal, taskType), err
}

// holding holds a run for the length of one act, without going on with it.
func (e *Engine) holding(ref run.Ref, act func(lead.Held) error) error {
	r, err := e.hold(ref, nil)
	if err != nil {
		return err
	}
	err = act(r)
	return errors.Join(err, r.Journal().Close())
}

func (e *Engine) trustedConfig() (config.Config, error) {
	cfg, err := e.Config()
	if err == nil && cfg.Untrusted != nil {
		kind, _ := sandbox.Detect()
		cfg.Untrusted.Confined = cfg.Untrusted.Confined && kind != sandbox.None
		err = cfg.Untrusted
	}
	return cfg, err
}

// requireOwn refuses a task whose runs are in git. A journal holds commands and approvals, and these are someone else's.
func (e *Engine) requireOwn(ctx context.Context, task string) error {
	runs := e.Store.Rel(filepath.Join(e.Store.TaskDir(task), "runs"))
	if git.Tracks(ctx, e.Store.Root(), runs) {
		return fmt.Errorf("the runs of task %s came with the repository, so okstra shows them but does not go on with them; "+
			"use another key, or read them and then `git rm -r --cached %s`", task, text.ShellQuote(runs))
	}
	return nil
}

func (e *Engine) detect(ctx context.Context, kind, owner string, cfg config.Config) (panes.Backend, error) {
	backend, _, err := panes.Detect(ctx, panes.Options{Kind: panes.Kind(kind), Owner: owner, Layout: panes.Layout(cfg.Panes.Layout)})
	if err != nil && e.Roaming.Load() {
		return panes.NewPty(), nil
	}
	return backend, err
}

// Left says what a run with no lead has left: the workers that still run, and how many panes [Engine.Reclaim] would close.
func (e *Engine) Left(ctx context.Context, ref run.Ref) (workers []string, idlePanes int, err error) {
	err = e.holding(ref, func(r lead.Held) error {
		workers, idlePanes = r.BareSupervisor().Left(ctx)
		return nil
	})
	return workers, idlePanes, err
}

// Recount counts a concluded run again, from its journal alone.
func (e *Engine) Recount(s run.State) (lead.Recount, error) {
	taskType, err := e.Type(s.Type)
	if err != nil {
		return lead.Recount{}, err
	}
	return taskType.Recount(e.Store, s)
}
