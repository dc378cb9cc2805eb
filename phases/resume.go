package phases

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/projects"
	"okstra/panes"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/frozen"
	"okstra/phases/lead"
	"okstra/schemas"
)

// Resume returns a new lead for a run that has none, ready for [lead.Lead.Run]. The settings hold for the rest of the run.
// A finished run has its report drawn again, and is refused with [run.ErrAlreadyDone].
func (e *Engine) Resume(ctx context.Context, ref run.Ref, settings run.Settings, operator run.Operator) (*lead.Lead, error) {
	if err := checkSettings(settings.Over(run.Request{})); err != nil {
		return nil, err
	}
	r, err := e.hold(ref, operator)
	if err != nil {
		return nil, err
	}
	l, err := e.takeOver(ctx, r, settings, operator)
	if err != nil {
		return nil, errors.Join(err, r.Journal().Close())
	}
	return l, nil
}

// ErrAwake says that a run is no longer parked, or that another process is looking at it.
var ErrAwake = errors.New("the run is not parked")

// Wake returns a new lead for a parked run, which has carried out the command, and what the last one left.
// After an error the run is parked as before, unless its journal failed.
func (e *Engine) Wake(ctx context.Context, ref run.Ref, command run.Command, operator run.Operator) (l *lead.Lead, parked run.Parked, err error) {
	e.Roaming.Store(true)
	r, err := e.hold(ref, operator)
	if _, held := errors.AsType[store.HeldError](err); held {
		return nil, parked, ErrAwake
	} else if err != nil {
		return nil, parked, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.Journal().Close())
		}
	}()
	s := r.Journal().State()
	if s.Parked == nil {
		return nil, parked, ErrAwake
	}
	if err := s.Check(command); err != nil {
		return nil, parked, err
	}
	if l, err = e.takeOver(ctx, r, run.Settings{}, operator); err != nil {
		return nil, parked, err
	}
	if err = l.Wake(ctx, *s.Parked, command); err != nil {
		err = errors.Join(err, r.Journal().Record(*s.Parked))
	}
	return l, *s.Parked, err
}

func (e *Engine) takeOver(ctx context.Context, r lead.Held, settings run.Settings, operator run.Operator) (*lead.Lead, error) {
	s := r.Journal().State()
	if s.Finished {
		if err := r.Refresh(); err != nil {
			return nil, err
		}
		return nil, fmt.Errorf("run %s has finished as %s: %w", s.Ref, r.Journal().State().Status, run.ErrAlreadyDone)
	}
	cfg, backend, err := e.admitResume(ctx, s, r.Type(), settings)
	if err != nil {
		return nil, err
	}
	history, err := e.Store.History(s.Task)
	if err != nil {
		return nil, err
	}
	entered, err := projects.Project{Store: e.Store, Config: cfg}.Enter(ctx, s.Project, history...)
	if err != nil {
		return nil, err
	}
	r.Journal().Store, cfg = entered.Store, entered.Config
	current := cfg
	events := []run.Event{run.Resumed{Settings: settings}}
	if s.Outcome == nil { // one that has its report has only panes left to see to
		var upkeep []run.Event
		if cfg, upkeep, err = e.upkeep(r, cfg, settings.Refreeze); err != nil {
			return nil, err
		}
		events = append(events, upkeep...)
	}
	if err := e.revive(ctx, r, events); err != nil {
		return nil, err
	}
	others := slices.DeleteFunc(history, func(other run.State) bool { return other.Ref == s.Ref })
	l := lead.New(ctx, r, cfg, others, backend, operator)
	sameLine := func(a, b config.Check) bool { return a.Command == b.Command }
	if changed := cfg.Worktree.Setup != current.Worktree.Setup || !slices.EqualFunc(cfg.QA, current.QA, sameLine); changed && judges(r.Type()) {
		l.NewCommands = &lead.NewCommands{Config: current, Steps: proof.Steps()}
	}
	if l.State().Workflow != s.Workflow {
		err = l.Runner.Close(ctx)
	}
	return l, err
}

// judges reports whether a task type runs the config's qa.
func judges(t lead.TaskType) bool {
	_, listed := run.SpecOf(t.AllSteps(), proof.Steps()[0].Spec().Key)
	return listed
}

// admitResume returns the config and the backend that an unfinished run would go on with, or why it cannot. It changes nothing.
func (e *Engine) admitResume(ctx context.Context, s run.State, t lead.TaskType, settings run.Settings) (cfg config.Config, _ panes.Backend, err error) {
	if s.Workflow > t.Number() {
		return cfg, nil, run.Refuse(schemas.Blocked, "run %s follows workflow %d, and this okstra knows up to %d; upgrade okstra to go on with it", s.Ref, s.Workflow, t.Number())
	}
	if cfg, err = e.trustedConfig(); err != nil {
		return cfg, nil, err
	}
	if err := e.requireOwn(ctx, s.Task); err != nil {
		return cfg, nil, err
	}
	if _, err := frozen.Servers(cfg, s.Servers); err != nil && s.Outcome == nil {
		return cfg, nil, err
	}
	backend, err := e.detect(ctx, settings.Over(s.Request).Backend, s.Owner, cfg)
	if err != nil && !errors.Is(err, panes.ErrDenied) && settings.Backend == "" {
		// The backend that was forced may have gone with the terminal.
		backend, err = e.detect(ctx, "", s.Owner, cfg)
	}
	return cfg, backend, err
}

// upkeep returns the config that a resumed run goes on with, and the events that see it
// frozen and in the current workflow. The carrying over comes last, so that a torn write leaves it to be done again.
func (e *Engine) upkeep(r lead.Held, cfg config.Config, refreeze bool) (_ config.Config, events []run.Event, err error) {
	s, t := r.Journal().State(), r.Type()
	notice := func(words string) {
		if !slices.Contains(s.Notices, words) {
			events = append(events, run.Noticed{Text: words})
		}
	}
	older := s.Workflow < t.Number()
	if refreeze || older || s.Contracts == nil {
		contracts, err := frozen.Prompts(r.Journal().Dir(), t.Profile)
		if err != nil {
			return cfg, nil, err
		}
		events = append(events, contracts)
	} else if err := frozen.Check(e.Store, s); err != nil {
		return cfg, nil, run.Refuse(schemas.Blocked, "%v", err)
	}
	var changed bool
	if s.Commands == nil {
		events = append(events, frozen.Commands(cfg))
	} else if cfg, changed, err = frozen.Config(cfg, *s.Commands); err != nil {
		return cfg, nil, err
	}
	if changed && !judges(t) {
		notice("The config's qa or worktree.setup has changed since this run began. The run keeps the commands that it began with; the next one takes the new.")
	}
	if older {
		notice(say.F("This run began in workflow %d of %s, and was carried over into workflow %d. "+
			"Its findings, finished results, answers and worktree are kept; only the steps that the new workflow does differently are taken again.", s.Workflow, s.Type, t.Number()))
		events = append(events, run.CarriedOver{Workflow: t.Number(), Build: e.Build, Phases: t.Phases, Dropped: append(s.Outdated(t.AllSteps()), lead.PersistKey)})
	}
	return cfg, events, nil
}
