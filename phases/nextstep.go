package phases

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"okstra/internal/brief"
	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/secret"
	"okstra/internal/store"
	"okstra/phases/internal/frozen"
	"okstra/phases/lead"
	"okstra/schemas"
)

// unfinishedRun returns the run that a request with no type means to go on with, if that is its task's next step.
// It refuses a request that asks for anything which that run has fixed otherwise.
func (e *Engine) unfinishedRun(request run.Request) (s run.State, found bool, err error) {
	if request.Type != "" || request.Task == "" {
		return s, false, nil
	}
	key, err := e.Store.Key(request.Task)
	if err != nil {
		return s, false, err
	}
	history, err := e.Store.History(key)
	step := next.Of(history, "")
	if err != nil || len(history) == 0 || step.Run.Finished {
		return s, false, err
	}
	s, _ = list.Find(history, func(s run.State) bool { return s.Ref == step.Run.Ref })
	if flags := conflicts(request, s); len(flags) > 0 && step.Resumable() {
		return s, true, fmt.Errorf("run %s has not finished, and cannot go on with another %s\n"+
			"to go on with it as it is: okstra resume %s\n"+
			"to leave it and start anew, give the same flags to: okstra run %s --task %[3]s", s.Ref, strings.Join(flags, ", "), key, s.Type)
	}
	return s, true, nil
}

// conflicts lists the flags of r that ask for something else than s was started with, and that cannot change since.
func conflicts(r run.Request, s run.State) []string {
	var flags []string
	differs := func(flag, given string, same ...string) {
		if given != "" && !slices.Contains(same, given) {
			flags = append(flags, "--"+flag)
		}
	}
	if strings.TrimSpace(r.Brief) != "" {
		if given, err := brief.Parse(secret.OfEnv().Redact(r.Brief)); err != nil || given.Filled() != s.Brief {
			flags = append(flags, "--brief")
		}
	}
	differs("workers", strings.Join(r.Workers, ","), strings.Join(s.Request.Workers, ","), seated(s, run.RoleAnalyser))
	differs("writer", r.Writer, s.Request.Writer, seated(s, run.RoleWriter))
	differs("critic", r.Critic, s.Request.Critic, seated(s, run.RoleCritic))
	differs("executor", r.Executor, s.Request.Executor, seated(s, run.RoleExecutor))
	differs("attach", strings.Join(r.Attach, ","))
	differs("directive", strings.TrimSpace(r.Directive), s.Request.Directive)
	differs("related", strings.Join(r.Related, ","), strings.Join(s.Request.Related, ","))
	differs("language", r.Language, s.Request.Language)
	for _, name := range slices.Sorted(maps.Keys(r.Options)) {
		differs(name, r.Options[name], s.Request.Options[name])
	}
	return flags
}

// seated returns the workers of a role as a flag would name them.
func seated(s run.State, role run.Role) string {
	return strings.Join(list.Map(list.Where(s.Workers, func(w run.Worker) bool { return w.Role == role }), specOf), ",")
}

// resumeFor is [Engine.Start] for a request that resumes a run.
func (e *Engine) resumeFor(ctx context.Context, request run.Request, ref run.Ref, operator run.Operator) (*lead.Lead, error) {
	l, err := e.Resume(ctx, ref, request.Settings(), operator)
	if err != nil {
		return nil, err
	}
	if err := e.Store.JoinChain(ref.Task, request); err != nil {
		return nil, errors.Join(err, l.Journal().Close())
	}
	return l, nil
}

// previewResume is [Engine.Preview] for a request that resumes s.
func (e *Engine) previewResume(ctx context.Context, request run.Request, s run.State) (run.Preview, error) {
	if s.Led() {
		return run.Preview{}, store.HeldError{Ref: s.Ref, Holder: "another okstra process"}
	}
	taskType, err := e.Type(s.Type)
	if err = errors.Join(err, checkSettings(request)); err != nil {
		return run.Preview{}, err
	}
	cfg, _, err := e.admitResume(ctx, s, taskType, request.Settings())
	if err != nil {
		return run.Preview{}, err
	}
	if s.Outcome == nil && s.Contracts != nil && s.Workflow == taskType.Number() {
		if err := frozen.Check(e.Store, s); err != nil {
			return run.Preview{}, run.Refuse(schemas.Blocked, "%v", err)
		}
	}
	a := &admission{Admission: lead.Admission{Config: cfg, Request: request.Settings().Over(s.Request)}, taskType: taskType}
	a.roster = slices.DeleteFunc(slices.Clone(s.Workers), func(w run.Worker) bool { return w.Role == run.RoleLead })
	task, err := e.Store.Task(s.Task)
	a.Request.Task, a.Request.Auto = s.Task, request.Auto || task.Chain != nil
	preview := a.preview()
	for _, d := range s.Dispatches {
		if worker, _ := s.Worker(d.Worker); worker.Role != run.RoleLead && d.Status == schemas.DispatchCompleted {
			preview.Fewest, preview.Most = max(preview.Fewest-1, 0), max(preview.Most-1, 0)
		}
	}
	preview.Resumes = &s.Ref
	return preview, err
}

// nextType returns the type of the task's next step, or why no run can start.
func (a *admission) nextType() (string, error) {
	key := a.Request.Task
	switch step := next.Of(a.History, a.task.Suggested); {
	case step.Kind == next.Start:
		return step.Type, nil
	case step.Kind == next.Done:
		return "", fmt.Errorf("task %s has no next step: %w", key, run.ErrAlreadyDone)
	case len(a.History) == 0:
		return "", fmt.Errorf("task %s has no run to go on from; name a task type, as in `okstra run requirements-discovery --task %s`", key, key)
	case !step.Run.Finished: // another process has started it this instant
		return "", store.HeldError{Ref: step.Run.Ref, Holder: "another okstra process"}
	case step.Run.Status != schemas.AwaitingInput:
		return "", run.Refuse(schemas.Blocked, "task %s has no step that is ready. %s\nto choose one yourself: okstra run <task-type> --task %s", key, step.Why, key)
	case a.Request.Options["approve"] != "" && a.History[len(a.History)-1].Plan() != nil:
		// --approve supplies the very thing that is awaited, and the type's own gate takes it from there.
		return step.Type, nil
	default:
		return "", run.Refuse(schemas.AwaitingInput, "task %s waits for you. %s", key, step.Why)
	}
}

// joinChain makes the request one of its task's chain, if it asks to be: the chain's settings and budget hold for it.
func (a *admission) joinChain() error {
	r := &a.Request
	if !r.Auto {
		return nil
	}
	a.chain = a.task.Chain.With(*r, time.Now())
	*r = a.chain.Settings.Over(*r)
	r.Spent = a.chain.Spent(a.History)
	var err error
	forSeat := func(role run.Role, spec string) string {
		err = errors.Join(err, oneOf("provider", config.ParseWorker(spec).Provider, KnownProviders(a.Config)...))
		if _, has := a.taskType.Seat(role); !has {
			return ""
		}
		return spec
	}
	r.Critic, r.Executor = forSeat(run.RoleCritic, a.chain.Critic), forSeat(run.RoleExecutor, a.chain.Executor)
	return err
}

// saveTask stores what the request changes about its task. A new run that is not of the task's chain ends that.
func (a *admission) saveTask() error {
	if err := a.saveBrief(); err != nil || a.chain == nil && a.task.Chain == nil {
		return err
	}
	return a.Home.Store.Update(a.Request.Task, func(t *store.Task) error {
		t.Chain = a.chain
		return nil
	})
}

// saveBrief makes the task, or gives it the request's brief.
func (a *admission) saveBrief() error {
	if a.followUp != nil {
		if err := a.Home.Store.Adopt(*a.followUp); err != nil {
			return err
		}
	}
	if !a.newBrief {
		return nil
	}
	return a.Home.Store.SaveBrief(a.Request.Task, a.Brief.Title, a.Brief.Text)
}
