package phases

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

// Raise puts c on the task's list, once for each c.Key, and returns it as it now stands.
// The lead waits for the answer before it concludes; to need it sooner, use [Lead.Ask].
func (l *Lead) Raise(c schemas.Clarification) (schemas.Clarification, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if asked, ok := l.state.Asked(c.Key); ok {
		return asked, nil
	}
	c.Origin, c.Status = l.state.Type, schemas.Open
	c.Kind, c.Blocks = cmp.Or(c.Kind, schemas.KindDecision), cmp.Or(c.Blocks, schemas.BlocksNothing)
	c.Detail, c.Prefill = l.Redact(c.Detail), l.Redact(c.Prefill)
	if c.Options == nil {
		c.Options = []string{}
	}
	// The id is taken under the task's lock, since two of its runs may be asking at once.
	err := l.Store.Update(l.state.Task, func(task *store.Task) error {
		task.Put(l.state.Summary())
		last := slices.MaxFunc(task.Runs, func(a, b run.Summary) int { return cmp.Compare(a.LastQuestion, b.LastQuestion) })
		c.ID = fmt.Sprintf("C-%03d", last.LastQuestion+1)
		err := l.commit(run.Record{Event: run.QuestionRaised{Clarification: c}})
		l.published = l.state.Summary()
		task.Put(l.published)
		return err
	})
	return c, err
}

// Ask raises a question without whose answer the run cannot go on, and returns it answered.
// When nobody answers, its error pauses the run until `okstra answer` and `okstra resume`.
func (l *Lead) Ask(ctx context.Context, c schemas.Clarification) (schemas.Clarification, error) {
	c.Blocks = schemas.BlocksNextPhase
	c, err := l.Raise(c)
	if err == nil {
		err = l.insist(ctx, c.ID)
	}
	c, _ = l.State().Clarification(c.ID)
	return c, err
}

// insist waits for the answers to the clarifications called ids, and pauses the run for want of one.
func (l *Lead) insist(ctx context.Context, ids ...string) error {
	if err := l.await(ctx, ids); err != nil {
		return err
	}
	for _, id := range ids {
		if c, _ := l.State().Clarification(id); c.Status == schemas.Open {
			return l.pause(c)
		}
	}
	return nil
}

func (l *Lead) pause(c schemas.Clarification) error {
	return run.Refuse(schemas.AwaitingInput, "The run is paused until %s is answered.", c.ID)
}

// awaitAnswers gives the operator the chance to answer what is open before the run is concluded.
func (l *Lead) awaitAnswers(ctx context.Context) error {
	var ids []string
	for _, c := range l.State().Clarifications {
		if c.Blocking() || (c.Status == schemas.Open && !c.Inherited) {
			ids = append(ids, c.ID)
		}
	}
	return l.await(ctx, ids)
}

// await returns once each of the clarifications called ids is answered or skipped.
func (l *Lead) await(ctx context.Context, ids []string) error {
	for _, id := range ids {
		if c, _ := l.State().Clarification(id); c.Status == schemas.Open {
			if err := l.attend(ctx, run.NeedFor(c)); err != nil {
				return err
			}
		}
	}
	return l.until(ctx, func(s run.State) bool {
		return !slices.ContainsFunc(ids, func(id string) bool {
			c, _ := s.Clarification(id)
			return c.Status == schemas.Open && !l.isSkipped(id)
		})
	})
}

// attend tells the operator of a need, and carries out a decision that is made on the spot.
func (l *Lead) attend(ctx context.Context, need run.Need) error {
	switch command := l.operator.Decide(l.State(), need); command.Verb {
	case "":
		return nil
	case run.Skip:
		l.skip(need.Question)
		return nil
	default:
		return l.Send(ctx, command)
	}
}

func (l *Lead) skip(id string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.skipped[id] = true
	l.wake()
}

func (l *Lead) isSkipped(id string) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.skipped[id]
}

// withdraw takes back a question about the run's conduct, so that a resumed run meets the matter afresh.
func (l *Lead) withdraw(c schemas.Clarification) error {
	return l.record(run.QuestionsSettled{Obsolete: []string{c.ID}})
}

// The options of the question that [Lead.Refer] raises.
const (
	findingHolds = "It holds"
	findingFails = "It does not hold"
)

// Refer leaves an undecided finding to the operator, because a gate hangs on it. Stake says what follows if it holds.
func (l *Lead) Refer(f schemas.Finding, stake string) error {
	paragraphs := []string{f.Detail}
	for _, vote := range f.Votes {
		paragraphs = append(paragraphs, fmt.Sprintf("%s (%s): %s", vote.Verdict, vote.Worker, vote.Reason))
	}
	_, err := l.Raise(schemas.Clarification{
		Key: "finding/" + f.ID, Scope: schemas.ScopeReport, Form: schemas.FormOne, Detail: strings.Join(paragraphs, "\n\n"),
		Question: schemas.Question{
			Statement: fmt.Sprintf("The vote left %s %s: %q. %s Does it hold?", f.ID, f.Class, f.Title, stake),
			Options:   []string{findingHolds, findingFails}, Blocks: schemas.BlocksNextPhase,
		},
	})
	return err
}

// Holds reports whether f is upheld, by the vote or by the operator after [Lead.Refer]. Settled is false while neither has said.
func Holds(s run.State, f schemas.Finding) (holds, settled bool) {
	if !f.Undecided() {
		return f.Upheld(), true
	}
	c, _ := s.Asked("finding/" + f.ID)
	return c.Chose(findingHolds), len(c.Picked) > 0
}
