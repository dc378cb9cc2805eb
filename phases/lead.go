package phases

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"reflect"
	"sync"
	"time"

	"okstra/dispatch"
	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/panes"
)

// A Lead is in charge of one run, and the only writer of its journal.
type Lead struct {
	// Store and Config are the project's, and History holds the task's other runs as they were when the lead took over.
	Store   *store.Store
	Config  config.Config
	History History

	taskType   TaskType
	journal    *store.Journal
	operator   run.Operator
	backend    panes.Backend
	dispatcher *dispatch.Dispatcher
	redactor   text.Redactor
	// tree is where workers look; see [Lead.Snapshot] and [Lead.Guard].
	tree guardedTree

	// stopped ends, with the operator's wish as its cause, when the run is to halt.
	stopped context.Context
	stop    context.CancelCauseFunc
	// deciding keeps a command's check and its effect together, and both apart from concluding.
	deciding sync.Mutex
	// over, which deciding guards, is set once the journal has been given up.
	over     bool
	auditing sync.Mutex

	mu    sync.Mutex
	state run.State
	// changed is closed and replaced whenever state or skipped changes.
	changed chan struct{}
	// skipped holds the questions that nobody will answer while this lead lasts.
	skipped   map[string]bool
	published run.Summary
}

func (e *Engine) lead(taskType TaskType, journal *store.Journal, state run.State, operator run.Operator) *Lead {
	l := &Lead{
		Store: e.Store, taskType: taskType, journal: journal, operator: operator, redactor: text.NewRedactor(os.Environ()),
		state: state, changed: make(chan struct{}), skipped: map[string]bool{},
	}
	l.stopped, l.stop = context.WithCancelCause(context.Background())
	return l
}

func (l *Lead) equip(cfg config.Config, history History, backend panes.Backend, owner string) {
	l.Config, l.History, l.backend, l.dispatcher = cfg, history, backend, dispatch.New(backend, owner)
}

// State returns the run as it stands.
func (l *Lead) State() run.State {
	state, _ := l.watch()
	return state
}

// watch returns the state, and a channel that is closed when it is out of date.
func (l *Lead) watch() (run.State, <-chan struct{}) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state, l.changed
}

// Dir is the run's folder.
func (l *Lead) Dir() store.RunDir { return l.journal.Dir }

// Option returns the value of one of the task type's flags.
func (l *Lead) Option(name string) string { return l.State().Request.Options[name] }

// Redact hides the environment's secrets in text that is to be stored and did not come through a launcher.
func (l *Lead) Redact(s string) string { return l.redactor.Redact(s) }

// once journals event under key, unless the journal has that key.
func (l *Lead) once(key string, event run.Event) error {
	return l.append(run.Record{Key: key, Event: event})
}

// Notice tells the operator, and the report's reader, once.
func (l *Lead) Notice(format string, args ...any) error {
	notice := l.Redact(fmt.Sprintf(format, args...))
	return l.once("notice/"+digest(notice), run.Noticed{Text: notice})
}

// Enter moves the phase bar on to phase.
func (l *Lead) Enter(phase run.Phase) error {
	return l.once("phase/"+string(phase), run.PhaseEntered{Phase: phase})
}

// remember journals value under key, in place of any that it had.
func (l *Lead) remember(key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.commit(run.Record{Key: key, Event: run.Remembered{Value: data}})
}

// record journals events with one sync.
func (l *Lead) record(events ...run.Event) error {
	records := make([]run.Record, len(events))
	for i, event := range events {
		records[i].Event = event
	}
	return l.append(records...)
}

// append journals those of records whose key is new, and brings the task's manifest up to date.
func (l *Lead) append(records ...run.Record) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	var fresh []run.Record
	for _, r := range records {
		if !l.state.Has(r.Key) {
			fresh = append(fresh, r)
		}
	}
	if err := l.commit(fresh...); err != nil {
		return err
	}
	summary := l.state.Summary()
	if reflect.DeepEqual(summary, l.published) {
		return nil
	}
	l.published = summary
	return l.Store.Update(summary.Task, func(task *store.Task) error {
		task.Put(summary)
		return nil
	})
}

// commit writes records, and only then lets them into the state. The caller holds mu.
func (l *Lead) commit(records ...run.Record) error {
	if len(records) == 0 {
		return nil
	}
	now := time.Now()
	for i := range records {
		records[i].Seq, records[i].At = l.state.Records+1+i, now
	}
	stored, err := l.journal.Append(records...)
	if err != nil {
		return fmt.Errorf("the journal cannot be written: %w", err)
	}
	for _, r := range stored {
		before := l.state
		l.state = before.Apply(r)
		if l.operator != nil {
			l.operator.Witness(before, l.state)
		}
	}
	l.wake()
	return nil
}

// wake tells all who wait that something has changed. The caller holds mu.
func (l *Lead) wake() {
	close(l.changed)
	l.changed = make(chan struct{})
}

// until waits for the state to satisfy done.
func (l *Lead) until(ctx context.Context, done func(run.State) bool) error {
	for {
		state, changed := l.watch()
		if done(state) {
			return nil
		}
		select {
		case <-changed:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}
