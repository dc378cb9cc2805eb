// Package host carries out what the operator decides, for the console, the commands and the demo alike.
// It leads runs or has them led by a process of their own, takes a task's next steps when asked to, and keeps house.
package host

import (
	"context"
	"errors"
	"path/filepath"
	"sync"

	"okstra/internal/config"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/report/ask"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/queue"
	"okstra/phases"
	"okstra/phases/catalog"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A Host serves one project. Its exported fields are set before it is first used.
type Host struct {
	Engine *phases.Engine
	// Operator attends the runs that this process leads. Without one, each gets a detached lead.
	Operator run.Operator
	// Attended says that a console gives the orders, so its runs ask before they close their last panes.
	Attended bool
	// Settings are those of the command line. They hold for each run that the operator starts or resumes through the host.
	Settings run.Settings
	// Then returns the run to start by itself after one that is of no chain has ended, or nil.
	Then func(run.State) *run.Request
	// Ended, if set, is told of each run as its lead ends.
	Ended func(run.State)
	// Looked, if set, is told whenever a follower in this process has something new to say of a task.
	Looked func(task, why string)
	// Rested, if set, is called as a detached lead stops working: its order was refused, it has no step left, or it only waits for a person.
	Rested func()
	// Demo, if set, also keeps the project out of the operator's list of projects.
	Demo *Demo

	*process
	// detached says that this process is a detached lead.
	detached bool
	// environ, if set, is the environment of the detached leads that it starts.
	environ []string
	// told has the needs that the operator has been notified of.
	told sync.Map
	// named is the run that the command line asks to resume.
	named run.Ref
	last  run.State // under mu
}

// A process is what the hosts of one okstra share.
type process struct {
	// life outlasts the request that starts a lead.
	life    context.Context
	release context.CancelCauseFunc
	running sync.WaitGroup

	mu     sync.Mutex
	hosts  map[string]*Host // by root
	faults []error
}

// A Failure is an error that is not the fault of the command line or the config.
type Failure struct{ Err error }

func (f Failure) Error() string { return f.Err.Error() }
func (f Failure) Unwrap() error { return f.Err }

// New returns a host whose own leads end with ctx. The operator may be nil.
func New(ctx context.Context, engine *phases.Engine, operator run.Operator) *Host {
	p := &process{hosts: map[string]*Host{}}
	p.life, p.release = context.WithCancelCause(ctx)
	return p.add(engine, operator)
}

func (p *process) add(engine *phases.Engine, operator run.Operator) *Host {
	h := &Host{Engine: engine, Operator: operator, Then: askedFor, process: p}
	p.hosts[engine.Store.Root()] = h
	return h
}

// Project returns the host of the project at root. [Host.Release] and [Host.Wait] cover it too.
func (h *Host) Project(root string) (*Host, error) {
	engine, err := EngineAt(root, h.Engine.Build)
	if err != nil {
		return nil, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if known := h.hosts[engine.Store.Root()]; known != nil {
		return known, nil
	}
	other := h.add(engine, h.Operator)
	other.Attended = h.Attended
	return other, nil
}

// Profiles lists the task types in lifecycle order.
func (h *Host) Profiles() []run.Profile {
	return list.Map(h.Engine.Types, func(t lead.TaskType) run.Profile { return t.Profile })
}

// Providers lists the providers that can run here.
func (h *Host) Providers() []string {
	cfg, _ := h.Engine.Config() // Preview says what is wrong with a config
	return phases.Providers(cfg)
}

// Preview says what [Host.Start] would do, or why it would refuse.
func (h *Host) Preview(ctx context.Context, request run.Request) (run.Preview, error) {
	return h.Engine.Preview(ctx, h.withSettings(request))
}

// Start starts a run, and returns once it has a journal. With no type it takes the task's next step, which may be to resume.
func (h *Host) Start(ctx context.Context, request run.Request) (run.Ref, error) {
	if h.Operator == nil {
		return h.Detach(ctx, Order{Start: &request})
	}
	if key, err := h.Engine.Store.Key(request.Task); err == nil && request.Type == "" && h.Engine.Store.Exists(key) {
		// Or a key pressed just as the task's chain goes on would pay for the same step twice.
		unlock, err := h.Engine.Store.LockNextStep(key)
		if err != nil {
			return run.Ref{}, err
		}
		defer unlock()
	}
	return h.start(ctx, h.withSettings(request))
}

func (h *Host) start(ctx context.Context, request run.Request) (run.Ref, error) {
	lead, err := h.Engine.Start(ctx, request, h.Operator)
	if err != nil {
		return run.Ref{}, err
	}
	return h.keep(lead), nil
}

// withSettings fills in the settings that r leaves open.
func (h *Host) withSettings(r run.Request) run.Request { return r.Settings().Over(h.Settings.Over(r)) }

// Resume goes on with a run that has not finished, and then with its chain if it has one.
func (h *Host) Resume(ctx context.Context, ref run.Ref) error {
	if h.Operator == nil {
		_, err := h.Detach(ctx, Order{Resume: &ref})
		return err
	}
	settings := h.Settings
	settings.Refreeze = settings.Refreeze && ref == h.named
	lead, err := h.Engine.Resume(ctx, ref, settings, h.Operator)
	if err != nil {
		return err
	}
	h.fault(h.Engine.Store.JoinChain(ref.Task, h.withSettings(run.Request{})))
	h.keep(lead)
	return nil
}

// Trust allows the commands of the project's config that have this digest.
func (h *Host) Trust(digest string) error { return config.Trust(h.Engine.Store.Root(), digest) }

// AlwaysTeardown saves a choice for the last panes in the operator's config, so that no later run asks.
func (h *Host) AlwaysTeardown(choice run.Teardown) error {
	if err := config.SaveTeardown(string(choice)); err != nil {
		return err
	}
	if cfg, err := config.Load(h.Engine.Store.Root()); err == nil && cfg.Teardown != string(choice) {
		return say.Errorf("your config now has `teardown: %s`, but this project's has `teardown: %s`, which goes first", choice, cfg.Teardown)
	}
	return nil
}

// Send gives a command to any run, live or not. A parked run is woken by it, and a chain that waited for it goes on.
func (h *Host) Send(ctx context.Context, ref run.Ref, command run.Command) error {
	err := h.Engine.Send(ctx, ref, command)
	if errors.Is(err, run.ErrParked) {
		_, err = h.Detach(ctx, Order{Wake: &ref, Command: command})
		return err
	}
	// A live run's own lead sees to what follows.
	task, _ := h.Engine.Store.Task(ref.Task) // a task that cannot be read has no next step
	if err == nil && task.Chain != nil && (task.Chain.Away || h.Attended) && mayGoOn(task.Next(), command.Verb == run.Answer) {
		_, err = h.Detach(ctx, Order{GoOn: ref.Task, Command: run.Command{Verb: command.Verb}})
	}
	return err
}

// Cancel stops a run, and returns once its workers have ended. One that has just ended by itself is no error.
func (h *Host) Cancel(ctx context.Context, ref run.Ref) error {
	st := h.Engine.Store
	if err := h.Engine.Send(ctx, ref, run.Command{Verb: run.Cancel}); err != nil {
		if s, unread := st.Load(ref); unread != nil || s.Status == schemas.Running {
			return err
		}
	}
	select {
	case <-st.Released(ref):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// keep runs a lead in the background, and then whatever is to follow it.
func (h *Host) keep(lead *lead.Lead) run.Ref {
	ref := lead.State().Ref
	if h.detached {
		lead.Detach(h.Attended)
		queue.Remember(h.idOf(ref.Task))
	}
	h.markAway(ref.Task, lead.State().Request.ByHost)
	leave := h.occupy(lead)
	h.running.Go(func() {
		defer leave()
		if h.Demo == nil {
			_ = h.Engine.Store.Register() // `okstra list` tries again, and says what fails
		}
		state, err := lead.Run(h.life)
		h.fault(h.startFollower(h.life, ref.Task, nil))
		if h.Ended != nil {
			h.Ended(state)
		}
		if state.Parked == nil && !h.inChain(ref.Task) {
			queue.Forget(h.idOf(ref.Task))
		}
		h.mu.Lock()
		h.last = state
		h.mu.Unlock()
		if err != nil {
			h.fault(Failure{err})
		} else if state.Parked == nil {
			h.follow(state)
		}
	})
	return ref
}

// fault keeps an error for [Host.Wait].
func (h *Host) fault(err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.faults = append(h.faults, err)
}

// Release ends every lead of this process. The cause says what becomes of the workers.
func (h *Host) Release(cause error) { h.release(cause) }

// Wait returns once every lead has ended, with the state of the project's last to do so.
func (h *Host) Wait() (run.State, error) {
	h.running.Wait()
	return h.last, errors.Join(h.faults...)
}

// Adopt makes a task of a report's follow-up, unless it exists.
func (h *Host) Adopt(followUp schemas.FollowUp) error { return h.Engine.Store.Adopt(followUp) }

// Ask has a worker reply to a question about a report. The worker is stopped when the host's leads are.
func (h *Host) Ask(ctx context.Context, q ask.Question) (ask.Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.life, cancel)()
	h.running.Add(1)
	defer h.running.Done()
	return h.Engine.Ask(ctx, q)
}

var taskTypes = sync.OnceValue(catalog.Types)

// TaskTypes returns the catalog, whose profiles are read once.
func TaskTypes() []lead.TaskType { return taskTypes() }

// EngineAt returns the engine of the project that holds dir. Build names this okstra.
func EngineAt(dir, build string) (*phases.Engine, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	root, err := git.Root(dir)
	if err != nil {
		return nil, err
	}
	return engineOf(root, dir, build), nil
}

func engineOf(root, dir, build string) *phases.Engine {
	engine := &phases.Engine{
		Store: store.Open(root), Types: taskTypes(), Build: build, Dir: dir,
		Config: func() (config.Config, error) { return config.Load(root) },
	}
	if folder, err := filepath.Rel(root, dir); err == nil && folder != "." && filepath.IsLocal(folder) {
		engine.Folder = folder
	}
	return engine
}
