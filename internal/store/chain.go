package store

import (
	"cmp"
	"fmt"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"okstra/internal/run"
	"okstra/schemas"
)

// A Chain is the operator's order to take each of a task's next steps, as --auto gives it.
type Chain struct {
	// Since is when it began. The runs that started from then on are its own.
	Since time.Time `json:"since"`
	// Settings hold for each of its runs, and Critic and Executor for each that has the role.
	Settings run.Settings `json:"settings,omitzero"`
	Critic   string       `json:"critic,omitempty"`
	Executor string       `json:"executor,omitempty"`
}

// With returns the chain with what r asks for in place of its own. Of a nil chain, it makes one that begins at since.
func (c *Chain) With(r run.Request, since time.Time) *Chain {
	chain := *cmp.Or(c, &Chain{Since: since})
	chain.Settings = r.Settings().Over(chain.Settings.Over(run.Request{})).Settings()
	chain.Critic, chain.Executor = cmp.Or(r.Critic, chain.Critic), cmp.Or(r.Executor, chain.Executor)
	return &chain
}

// Spent sums what the chain's runs among history have consumed.
func (c *Chain) Spent(history []run.State) (sum schemas.Usage) {
	for _, s := range history {
		if !s.Started.Before(c.Since) {
			sum = sum.Add(s.Usage())
		}
	}
	return sum
}

// JoinChain gives the task's chain the settings of r. With r.Auto it begins one if there is none,
// to which a run that has not finished belongs.
func (s *Store) JoinChain(key string, r run.Request) error {
	task, err := s.Task(key)
	if err != nil || (task.Chain == nil && !r.Auto) {
		return err
	}
	since := time.Now()
	if last := task.Next().Run; last.Task != "" && !last.Finished {
		since = last.Started
	}
	return s.amend(key, func(t *Task) error {
		t.Chain = t.Chain.With(r, since)
		return nil
	})
}

// EndChain leaves the task's next steps to the operator again.
func (s *Store) EndChain(key string) error {
	return s.amend(key, func(t *Task) error {
		t.Chain = nil
		return nil
	})
}

// LockNextStep keeps all others, in any process, from taking the task's next step.
func (s *Store) LockNextStep(key string) (unlock func(), err error) {
	lock := flock.New(filepath.Join(s.TaskDir(key), ".next.lock"))
	if err := lock.Lock(); err != nil {
		return nil, fmt.Errorf("lock task %s: %w", key, err)
	}
	return func() { _ = lock.Close() }, nil
}
