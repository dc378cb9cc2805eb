// Package recorder is the one writer of a run's journal. It syncs each record, and only then
// lets it into the state, tells the witness and wakes those who wait.
package recorder

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/schemas"
)

// A Recorder holds a run's lock until it is closed. It may be used from any goroutine.
type Recorder struct {
	Store *store.Store
	// Scanner knows the environment's secrets, and Copied, which are those of the project's files.
	secret.Scanner
	Copied []secret.Value

	journal  *store.Journal
	operator run.Operator

	mu    sync.Mutex
	state run.State
	// changed is closed and replaced by each change.
	changed chan struct{}
	// published is the summary that the task's manifest has.
	published run.Summary
	// said has the texts whose sentences are in the journal.
	said map[string]bool
}

// Create returns the recorder of a task's next run of a type. The operator may be nil.
func Create(st *store.Store, task, taskType string, operator run.Operator) (*Recorder, error) {
	journal, err := st.NewRun(task, taskType)
	if err != nil {
		return nil, err
	}
	return newRecorder(st, journal, run.State{}, operator), nil
}

// Open returns the recorder of a run that has no lead. The operator may be nil.
func Open(st *store.Store, ref run.Ref, operator run.Operator) (*Recorder, error) {
	journal, state, err := st.Reopen(ref)
	if err != nil {
		return nil, err
	}
	return newRecorder(st, journal, state, operator), nil
}

func newRecorder(st *store.Store, journal *store.Journal, state run.State, operator run.Operator) *Recorder {
	r := &Recorder{Store: st, Scanner: secret.OfEnv(), journal: journal, operator: operator, state: state, changed: make(chan struct{})}
	r.recall()
	return r
}

// Learn adds the secrets of the project's files. Call it before the recorder is shared.
func (r *Recorder) Learn(copied []secret.Value) {
	r.Scanner, r.Copied = secret.OfEnv(copied...), copied
}

// recall makes said agree with the journal.
func (r *Recorder) recall() {
	r.said = map[string]bool{}
	for _, sentence := range r.state.Said {
		r.said[sentence.English()] = true
	}
}

// Close gives the run up.
func (r *Recorder) Close() error { return r.journal.Close() }

// Ref names the run.
func (r *Recorder) Ref() run.Ref { return r.journal.Ref }

// Dir is the run's folder.
func (r *Recorder) Dir() store.RunDir { return r.journal.Dir }

// Serve hands the commands that other processes post to handle, until ctx ends.
func (r *Recorder) Serve(ctx context.Context, handle func(run.Command) error) error {
	return r.journal.Serve(ctx, handle)
}

// State returns the run as it stands.
func (r *Recorder) State() run.State {
	state, _ := r.Watch()
	return state
}

// Watch returns the state, and a channel that is closed when it is out of date.
func (r *Recorder) Watch() (run.State, <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.state, r.changed
}

// Until waits for the state to satisfy done.
func (r *Recorder) Until(ctx context.Context, done func(run.State) bool) error {
	for {
		state, changed := r.Watch()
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

// Wake has all who wait look again, after a change that is not the journal's.
func (r *Recorder) Wake() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.wake()
}

func (r *Recorder) wake() {
	close(r.changed)
	r.changed = make(chan struct{})
}

// Record journals events with one sync.
func (r *Recorder) Record(events ...run.Event) error {
	records := make([]run.Record, len(events))
	for i, event := range events {
		records[i].Event = event
	}
	return r.Append(records...)
}

// Once journals event under key, unless the journal has that key.
func (r *Recorder) Once(key string, event run.Event) error {
	return r.Append(run.Record{Key: key, Event: event})
}

// Notice tells the operator, and the report's reader, once.
func (r *Recorder) Notice(format string, args ...any) error {
	notice := r.Redact(say.F(format, args...))
	return r.Once("notice/"+text.Digest(notice), run.Noticed{Text: notice})
}

// Violate makes the run contract-violated.
func (r *Recorder) Violate(reason string) error {
	return r.Once("violation/"+text.Digest(reason), run.Violated{Reason: reason})
}

// Remember journals value as the result of step, in place of any that it had.
func Remember[T any](r *Recorder, step run.Step[T], value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.commit(run.Record{Key: step.Key, Event: run.Remembered{Value: data}})
}

// Take returns what do gave when it first succeeded as step.
func Take[T any](r *Recorder, step run.Step[T], do func() (T, error)) (T, error) {
	if !step.Taken(r.State()) {
		value, err := do()
		if err == nil {
			err = Remember(r, step, value)
		}
		if err != nil {
			return value, err
		}
	}
	return step.Result(r.State())
}

// Append journals those of records whose key is new, and brings the task's manifest up to date.
func (r *Recorder) Append(records ...run.Record) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var fresh []run.Record
	for _, record := range records {
		if !r.state.Has(record.Key) {
			fresh = append(fresh, record)
		}
	}
	if err := r.commit(fresh...); err != nil {
		return err
	}
	summary := r.state.Summary()
	if summary.Type == store.AskType || r.Store.IsScratch() || reflect.DeepEqual(summary, r.published) {
		return nil
	}
	r.published = summary
	return r.Store.Update(summary.Task, func(task *store.Task) error {
		task.Put(summary)
		return nil
	})
}

// commit writes records, and only then lets them into the state. The caller holds mu.
func (r *Recorder) commit(records ...run.Record) error {
	if len(records) == 0 {
		return nil
	}
	now := time.Now()
	for i := range records {
		records[i].Seq, records[i].At = r.state.Records+1+i, now
		records[i].Said = say.Behind(records[i].Event, r.said)
	}
	stored, err := r.journal.Append(records...)
	if err != nil {
		r.recall()
		return fmt.Errorf("the journal cannot be written: %w", err)
	}
	for _, record := range stored {
		before := r.state
		r.state = before.Apply(record)
		if r.operator != nil {
			r.operator.Witness(before, r.state)
		}
	}
	r.wake()
	return nil
}

// Raise puts c on the task's list, once for each c.Key, and returns it as it now stands.
func (r *Recorder) Raise(c schemas.Clarification) (schemas.Clarification, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if asked, ok := r.state.Asked(c.Key); ok {
		return asked, nil
	}
	c.Origin, c.Status = r.state.Type, schemas.Open
	c.Kind, c.Blocks = cmp.Or(c.Kind, schemas.KindDecision), cmp.Or(c.Blocks, schemas.BlocksNothing)
	if c.Blocks == schemas.BlocksApproval {
		c.Category = cmp.Or(c.Category, schemas.UserDecision)
	}
	c.Detail, c.Prefill = r.Redact(c.Detail), r.Redact(c.Prefill)
	if c.Options == nil {
		c.Options = []string{}
	}
	// The id is taken under the task's lock, since two of its runs may be asking at once.
	err := r.Store.Update(r.state.Task, func(task *store.Task) error {
		task.Put(r.state.Summary())
		last := slices.MaxFunc(task.Runs, func(a, b run.Summary) int { return cmp.Compare(a.LastQuestion, b.LastQuestion) })
		c.ID = fmt.Sprintf("C-%03d", last.LastQuestion+1)
		err := r.commit(run.Record{Event: run.QuestionRaised{Clarification: c}})
		r.published = r.state.Summary()
		task.Put(r.published)
		return err
	})
	return c, err
}

// Withdraw takes back a question about the run's conduct, so that a resumed run meets the matter afresh.
func (r *Recorder) Withdraw(c schemas.Clarification) error {
	return r.Record(run.QuestionsSettled{Obsolete: []string{c.ID}})
}
