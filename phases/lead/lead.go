package lead

import (
	"context"
	"fmt"
	"sync"

	"okstra/internal/code/cite"
	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/recorder"
	"okstra/panes"
	"okstra/phases/internal/audit"
	"okstra/phases/internal/frozen"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/runner"
	"okstra/phases/internal/supervisor"
	"okstra/schemas"
)

// A Lead is in charge of one run. It is the handle with which a task type takes its steps;
// the journal, the processes, the questions and the audit each have a package of their own.
type Lead struct {
	// Store and Config are the project's, with the commands that the run froze.
	// History holds the task's other runs as they were when the lead took over.
	Store   *store.Store
	Config  config.Config
	History run.History
	// Candidates holds, by name, the changes of a run that judges several. Set it before their findings are raised, and on every resume.
	Candidates map[string]Candidate
	// NoChecks, if set, says why no check of a worker's may run, whatever the settings. Trees then get
	// no copy of the operator's ignored files. Set it on every resume.
	NoChecks string
	// NewCommands, if set, are offered before the run goes on.
	NewCommands *NewCommands
	// Runner runs every command. Its checkouts are removed when the task type's steps end.
	Runner *runner.Runner

	Held
	asker      *questions.Asker
	supervisor *supervisor.Supervisor
	// guard has the tree where workers look; see [Lead.Snapshot] and [Lead.Guard].
	guard *audit.Guard
	// change is what the run reviews, if anything; see [Lead.Reviewing].
	change cite.Change

	// parked is what a detached lead journals when it exits to wait, and nil for one in the foreground.
	parked *run.Parked

	// stopped ends, with the operator's wish as its cause, when the run is to halt.
	stopped context.Context
	stop    context.CancelCauseFunc

	// deciding keeps a command's check and its effect together, and both apart from concluding.
	deciding sync.Mutex
	// over, which deciding guards, is set once the lead takes no more commands.
	over bool
}

// New returns the lead of a run that this process holds.
func New(ctx context.Context, r Held, cfg config.Config, history run.History, backend panes.Backend, operator run.Operator) *Lead {
	l := &Lead{Store: r.journal.Store, Config: cfg, History: history, Held: r, guard: audit.New(r.journal)}
	l.learnSecrets(ctx)
	l.asker = questions.New(r.journal, operator, l.Send)
	l.supervisor = supervisor.New(r.journal, l.asker, cfg, backend)
	l.Runner = runner.New(r.journal, l.supervisor, l.asker, cfg.Sandbox)
	l.Runner.Serve(cfg)
	l.Runner.Parallel = cfg.ParallelCommands
	l.stopped, l.stop = context.WithCancelCause(context.Background())
	return l
}

// State returns the run as it stands.
func (l *Lead) State() run.State { return l.journal.State() }

// Dir is the run's folder.
func (l *Lead) Dir() store.RunDir { return l.journal.Dir() }

// Option returns the value of one of the task type's flags.
func (l *Lead) Option(name string) string { return l.State().Request.Options[name] }

// Notice tells the operator, and the report's reader, once.
func (l *Lead) Notice(format string, args ...any) error { return l.journal.Notice(format, args...) }

// Warn makes a notice of each of warnings.
func (l *Lead) Warn(warnings []string) error {
	for _, warning := range warnings {
		if err := l.Notice("%s", warning); err != nil {
			return err
		}
	}
	return nil
}

// Violate makes the run contract-violated. No batch starts after that.
func (l *Lead) Violate(reason string) error { return l.journal.Violate(reason) }

// Enter moves the phase bar on to phase.
func (l *Lead) Enter(phase run.Phase) error {
	return l.journal.Once("phase/"+string(phase), run.PhaseEntered{Phase: phase})
}

// Ask puts c to the operator, once for each c.Key, and returns it as it then stands: its status says whether it was answered.
func (l *Lead) Ask(ctx context.Context, c schemas.Clarification, ifNobody questions.IfNobody) (schemas.Clarification, error) {
	return l.asker.Ask(ctx, c, ifNobody)
}

// AwaitOpen waits for the answers to the run's blocking questions, if anyone is there to give them.
func (l *Lead) AwaitOpen(ctx context.Context) error { return l.asker.AwaitOpen(ctx) }

// Adopt makes cfg's qa and setup the run's own from here on, as when the operator has accepted proposed ones.
func (l *Lead) Adopt(cfg config.Config) error {
	l.Config.QA, l.Config.Worktree.Setup = cfg.QA, cfg.Worktree.Setup
	l.Runner.Serve(l.Config)
	return l.journal.Record(frozen.Commands(cfg))
}

// Send carries out a command of the operator, or says why not. It may be called at any
// time, from any goroutine; once the lead has ended it fails with [store.ErrNoLead].
func (l *Lead) Send(ctx context.Context, c run.Command) error {
	l.deciding.Lock()
	defer l.deciding.Unlock()
	if l.over {
		return store.ErrNoLead
	}
	if err := l.State().Check(c); err != nil {
		return err
	}
	switch c.Verb {
	case run.Focus:
		return l.supervisor.Focus(ctx, c.Worker)
	case run.Skip:
		l.asker.Skip(c.Question)
	case run.Cancel:
		l.stop(run.ErrCancelled)
	case run.Clean:
		if err := l.Decide(c); err != nil || !l.State().Finished {
			return err
		}
		return l.supervisor.Teardown(ctx)
	default:
		return l.Decide(c)
	}
	return nil
}

// Do takes a step: it returns what do gave when it first succeeded in this run.
// A crash can come between do and its record, so do must be safe to run again.
func Do[T any](l *Lead, step run.Step[T], do func() (T, error)) (T, error) {
	if _, listed := run.SpecOf(l.taskType.AllSteps(), step.Key); !listed {
		return *new(T), fmt.Errorf("okstra has a bug: %s does not list its step %q", l.taskType.Name, step.Key)
	}
	return recorder.Take(l.journal, step, do)
}

// SayInterim puts what the run has come to on record, for whoever looks while it waits.
func (l *Lead) SayInterim(name string, conclude func(run.State) run.Outcome) error {
	_, err := Do(l, run.Interim.For(name), func() (schemas.Conclusion, error) { return conclude(l.State()).Conclusion, nil })
	return err
}

// Lacking is the outcome of a run whose conclusion needs a step that it has no result of. Missing evidence blocks.
func Lacking(s run.State, err error) run.Outcome {
	return deadEnd(s, schemas.Blocked, say.F("The run cannot be judged: %v.", err),
		say.F("Run it again: okstra run %s --task %s", s.Type, s.Task))
}
