package phases

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/user"
	"time"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

// Send carries out a command of the operator, or says why not. It may be called at any
// time, from any goroutine; once the lead has ended it fails with [store.ErrNoLead].
func (l *Lead) Send(ctx context.Context, c run.Command) error {
	l.deciding.Lock()
	defer l.deciding.Unlock()
	if l.over {
		return store.ErrNoLead
	}
	c.Text = l.Redact(c.Text)
	s := l.State()
	if err := s.Check(c); err != nil {
		return err
	}
	switch c.Verb {
	case run.Answer:
		return l.decided(l.answer(c))
	case run.Object:
		return l.decided(l.object(c))
	case run.Approve:
		return l.decided(l.record(run.PlanApproved{Approval: schemas.Approval{By: operatorName(), At: time.Now(), Digest: s.Plan().Digest}}))
	case run.Keep:
		return l.record(run.TeardownChosen{Choice: run.TeardownKeep})
	case run.Clean:
		return l.record(run.TeardownChosen{Choice: run.TeardownClean})
	case run.Note:
		return l.record(run.NoteAdded{Text: c.Text})
	case run.Retry:
		return l.record(run.RetryOrdered{Worker: c.Worker})
	case run.Stop:
		return l.record(run.StopOrdered{Worker: c.Worker})
	case run.Focus:
		d, _ := s.Latest(c.Worker)
		return l.dispatcher.Focus(ctx, paneOf(d))
	case run.Skip:
		l.skip(c.Question)
	case run.Cancel:
		l.stop(ErrCancelled)
	case run.Detach:
		l.stop(ErrDetached)
	default:
		return errors.ErrUnsupported
	}
	return nil
}

// decided lets a decision that comes after the report count in it.
func (l *Lead) decided(err error) error {
	if err != nil || l.State().Outcome == nil {
		return err
	}
	return l.settle()
}

func (l *Lead) answer(c run.Command) error {
	question, _ := l.State().Clarification(c.Question)
	answered := run.QuestionAnswered{ID: c.Question, Answer: c.Text, Disposition: cmp.Or(c.Disposition, schemas.AsAnswer)}
	if !c.Disposition.Objects() || question.Scope == schemas.ScopeRun {
		answered.Picked, _ = question.Pick(c.Text) // Check has let it through
	}
	if answered.Disposition == schemas.AsAnswer && question.Form != schemas.FormFree {
		answered.Disposition = schemas.AsSelect
	}
	return l.record(answered)
}

// object puts an objection on the task's list as a question and its answer, which is how it reaches the next run.
func (l *Lead) object(c run.Command) error {
	question, err := l.Raise(schemas.Clarification{
		Key: "objection/" + digest(string(c.Disposition)+c.Text), Scope: schemas.ScopeReport,
		Question: schemas.Question{Statement: fmt.Sprintf("Should the result of %s stand?", l.taskType.Name)},
	})
	if err != nil {
		return err
	}
	return l.record(run.QuestionAnswered{ID: question.ID, Answer: cmp.Or(c.Text, "No."), Disposition: c.Disposition})
}

func operatorName() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return "operator"
}
