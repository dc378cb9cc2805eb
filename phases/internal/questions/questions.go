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
	// awaited holds the ids of those that the lead has had to wait for.
	awaited sync.Map
}

// New returns the asker of a run.
func New(journal *recorder.Recorder, operator run.Operator, send func(context.Context, run.Command) error) *Asker {
	return &Asker{journal: journal, operator: operator, send: send}
}

// IfNobody says what becomes of a question that nobody answers.
type IfNobody int

const (
	// Leave puts the question on the task's list and goes on at once. If it blocks, the lead waits for it before it concludes.
	Leave IfNobody = iota
	// Pause waits for the answer, and without one pauses the run until `okstra answer` and `okstra resume`.
	Pause
	// Withdraw waits for the answer, and without one takes the question back and goes on.
	Withdraw
	// GoOn is Pause for an operator who is there. In plain mode nothing is asked, and the run goes on.
	GoOn
)

// Ask raises c, once for each c.Key, and returns it as it then stands: its status says whether it was answered.
// With Withdraw and GoOn, an operator who skips whatever is asked is not asked, so the run's questions keep their numbers.
func (a *Asker) Ask(ctx context.Context, c schemas.Clarification, ifNobody IfNobody) (schemas.Clarification, error) {
	if ifNobody == Leave {
		return a.journal.Raise(c)
	}
	c.Blocks = schemas.BlocksNextPhase
	if ifNobody == Withdraw {
		c.Scope = schemas.ScopeRun
	}
	if ifNobody != Pause && a.unattended(c) {
		return c, nil
	}
	c, err := a.journal.Raise(c)
	if err == nil {
		err = a.await(ctx, c.ID)
	}
	c, _ = a.journal.State().Clarification(c.ID)
	switch {
	case err != nil || c.Status != schemas.Open:
		return c, err
	case ifNobody == Withdraw:
		c.Status = schemas.Obsolete
		return c, a.journal.Withdraw(c)
	default:
		return c, Paused(c)
	}
}

// unattended reports whether c has yet to be asked, and would be skipped.
func (a *Asker) unattended(c schemas.Clarification) bool {
	s := a.journal.State()
	_, asked := s.Asked(c.Key)
	return !asked && a.operator.Decide(s, run.NeedFor(c)).Verb == run.Skip
}

// Insist waits for the answers to the clarifications called ids, and pauses the run for want of one.
func (a *Asker) Insist(ctx context.Context, ids ...string) error {
	if err := a.await(ctx, ids...); err != nil {
		return err
	}
	for _, id := range ids {
		if c, _ := a.journal.State().Clarification(id); c.Status == schemas.Open {
			return Paused(c)
		}
	}
	return nil
}

// Paused is the error that leaves a run waiting for the answer to c.
func Paused(c schemas.Clarification) error {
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
	return a.await(ctx, blocking...)
}

// await returns once each of the clarifications called ids is answered or skipped.
func (a *Asker) await(ctx context.Context, ids ...string) error {
	for _, id := range ids {
		if c, _ := a.journal.State().Clarification(id); c.Status == schemas.Open {
			if err := a.Tell(ctx, run.NeedFor(c)); err != nil {
				return err
			}
		}
	}
	a.Expect(ids...)
	return a.journal.Until(ctx, func(s run.State) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			c, _ := s.Clarification(id)
			return a.pending(c)
		})
	})
}

func (a *Asker) pending(c schemas.Clarification) bool {
	return c.Status == schemas.Open && !a.Skipped(c.ID)
}

// Expect notes that the lead cannot go on without the answers to the clarifications called ids.
func (a *Asker) Expect(ids ...string) {
	for _, id := range ids {
		if _, known := a.awaited.Swap(id, true); !known {
			a.journal.Wake()
		}
	}
}

// Waits reports whether such an answer is still to come.
func (a *Asker) Waits(s run.State) bool {
	return slices.ContainsFunc(s.Clarifications, func(c schemas.Clarification) bool {
		_, awaited := a.awaited.Load(c.ID)
		return awaited && a.pending(c)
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
