package recorder

import (
	"cmp"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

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
