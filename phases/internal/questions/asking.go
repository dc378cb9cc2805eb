// Package questions puts a run's questions to its operator, and waits for the answers.
package questions

import (
	"context"
	"slices"
	"sync"

	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/schemas"
)

// An Asker asks for as long as one lead lasts.
type Asker struct {
	journal  *recorder.Recorder
	operator run.Operator
	// send carries out a decision that the operator makes on the spot.
	send func(context.Context, run.Command) error
	// skipped holds the ids of the questions that nobody will answer.
	skipped sync.Map
}

// New returns the asker of a run.
func New(journal *recorder.Recorder, operator run.Operator, send func(context.Context, run.Command) error) *Asker {
	return &Asker{journal: journal, operator: operator, send: send}
}

// Ask raises a question without whose answer the run cannot go on, and returns it answered.
// When nobody answers, its error pauses the run.
func (a *Asker) Ask(ctx context.Context, c schemas.Clarification) (schemas.Clarification, error) {
	c.Blocks = schemas.BlocksNextPhase
	c, err := a.journal.Raise(c)
	if err == nil {
		err = a.Insist(ctx, c.ID)
	}
	c, _ = a.journal.State().Clarification(c.ID)
	return c, err
}

// Offer raises a question that the run can do without, and returns it answered. When nobody
// answers, the question is withdrawn and answered is false. An operator who skips whatever
// is asked, as in plain mode, is not asked, so the run's questions keep their numbers.
func (a *Asker) Offer(ctx context.Context, c schemas.Clarification) (_ schemas.Clarification, answered bool, err error) {
	c.Scope, c.Blocks = schemas.ScopeRun, schemas.BlocksNextPhase
	if a.unattended(c) {
		return c, false, nil
	}
	if c, err = a.journal.Raise(c); err == nil {
		err = a.Await(ctx, c.ID)
	}
	if err != nil {
		return c, false, err
	}
	if c, _ = a.journal.State().Clarification(c.ID); c.Status == schemas.Open {
		return c, false, a.journal.Withdraw(c)
	}
	return c, c.Status == schemas.Answered, nil
}

// Confirm is [Asker.Ask] for an operator who is there. One who skips whatever is asked, as in plain mode, is not asked.
func (a *Asker) Confirm(ctx context.Context, c schemas.Clarification) (_ schemas.Clarification, asked bool, err error) {
	if a.unattended(c) {
		return c, false, nil
	}
	c, err = a.Ask(ctx, c)
	return c, true, err
}

// unattended reports whether c has yet to be asked, and would be skipped.
func (a *Asker) unattended(c schemas.Clarification) bool {
	s := a.journal.State()
	_, asked := s.Asked(c.Key)
	return !asked && a.operator.Decide(s, run.NeedFor(c)).Verb == run.Skip
}

// Insist waits for the answers to the clarifications called ids, and pauses the run for want of one.
func (a *Asker) Insist(ctx context.Context, ids ...string) error {
	if err := a.Await(ctx, ids...); err != nil {
		return err
	}
	for _, id := range ids {
		if c, _ := a.journal.State().Clarification(id); c.Status == schemas.Open {
			return Pause(c)
		}
	}
	return nil
}

// Pause is the error that leaves a run waiting for the answer to c.
func Pause(c schemas.Clarification) error {
	return run.Refuse(schemas.AwaitingInput, "The run is paused until %s is answered.", c.ID)
}

// AwaitOpen gives the operator the chance to answer what is open before the run is concluded.
// A question that blocks nothing is not waited for: its answer counts whenever it comes.
func (a *Asker) AwaitOpen(ctx context.Context) error {
	var blocking []string
	for _, c := range a.journal.State().Clarifications {
		if c.Blocking() {
			blocking = append(blocking, c.ID)
		} else if c.Status == schemas.Open && !c.Inherited {
			if err := a.Tell(ctx, run.NeedFor(c)); err != nil {
				return err
			}
		}
	}
	return a.Await(ctx, blocking...)
}

// Await returns once each of the clarifications called ids is answered or skipped.
func (a *Asker) Await(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		if c, _ := a.journal.State().Clarification(id); c.Status == schemas.Open {
			if err := a.Tell(ctx, run.NeedFor(c)); err != nil {
				return err
			}
		}
	}
	return a.journal.Until(ctx, func(s run.State) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			c, _ := s.Clarification(id)
			return c.Status == schemas.Open && !a.Skipped(id)
		})
	})
}

// Tell tells the operator of a need, and carries out a decision that is made on the spot.
func (a *Asker) Tell(ctx context.Context, need run.Need) error {
	switch command := a.operator.Decide(a.journal.State(), need); command.Verb {
	case "":
		return nil
	case run.Skip:
		a.Skip(need.Question)
		return nil
	default:
		return a.send(ctx, command)
	}
}

// Skip notes that nobody will answer the clarification called id.
func (a *Asker) Skip(id string) {
	a.skipped.Store(id, true)
	a.journal.Wake()
}

// Skipped reports whether the clarification called id was skipped.
func (a *Asker) Skipped(id string) bool {
	_, skipped := a.skipped.Load(id)
	return skipped
}
