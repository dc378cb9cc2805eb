package questions

import (
	"context"
	"errors"
	"testing"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/store/recorder"
	"okstra/schemas"
)

// An operator meets every need with the same verb. One who leaves is there, and skips a question once it is on the list.
type operator struct {
	verb   run.Verb
	leaves bool
}

func (operator) Witness(_, _ run.State) {}

func (o operator) Decide(_ run.State, need run.Need) run.Command {
	if o.leaves && need.Question == "" {
		return run.Command{}
	}
	return run.Command{Verb: o.verb, Question: need.Question, Text: "yes"}
}

func TestWhatBecomesOfAQuestion(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	answers, absent, leaves := operator{verb: run.Answer}, operator{verb: run.Skip}, operator{verb: run.Skip, leaves: true}
	// A turn is one lead's life; a second one is a resume. An empty status means that nothing is on the list.
	type turn struct {
		operator operator
		status   schemas.ClarificationStatus
		paused   bool
	}
	for name, c := range map[string]struct {
		ifNobody IfNobody
		turns    []turn
	}{
		"leave waits for nobody":            {Leave, []turn{{answers, schemas.Open, false}, {absent, schemas.Open, false}}},
		"leave lists it in plain mode":      {Leave, []turn{{absent, schemas.Open, false}}},
		"pause keeps its answer":            {Pause, []turn{{answers, schemas.Answered, false}, {absent, schemas.Answered, false}}},
		"pause lasts until an answer":       {Pause, []turn{{absent, schemas.Open, true}, {leaves, schemas.Open, true}, {answers, schemas.Answered, false}}},
		"withdraw keeps its answer":         {Withdraw, []turn{{answers, schemas.Answered, false}, {absent, schemas.Answered, false}}},
		"withdraw spares plain mode":        {Withdraw, []turn{{absent, "", false}, {answers, schemas.Answered, false}}},
		"withdraw takes back a skipped one": {Withdraw, []turn{{leaves, schemas.Obsolete, false}, {answers, schemas.Obsolete, false}}},
		"go on keeps its answer":            {GoOn, []turn{{answers, schemas.Answered, false}, {absent, schemas.Answered, false}}},
		"go on spares plain mode":           {GoOn, []turn{{absent, "", false}, {answers, schemas.Answered, false}}},
		"go on pauses once it has asked":    {GoOn, []turn{{leaves, schemas.Open, true}, {absent, schemas.Open, true}, {answers, schemas.Answered, false}}},
	} {
		t.Run(name, func(t *testing.T) {
			st := store.Open(t.TempDir())
			journal, err := recorder.Create(st, "group/x", "sample", nil)
			if err == nil {
				err = errors.Join(journal.Record(run.Started{Setup: run.Setup{Ref: journal.Ref(), Brief: "x"}}), journal.Close())
			}
			if err != nil {
				t.Fatal(err)
			}
			for i, turn := range c.turns {
				if journal, err = recorder.Open(st, journal.Ref(), nil); err != nil {
					t.Fatal(err)
				}
				asker := New(journal, turn.operator, func(_ context.Context, c run.Command) error {
					return journal.Record(run.QuestionAnswered{ID: c.Question, Answer: c.Text, Disposition: schemas.AsAnswer})
				})
				got, err := asker.Ask(t.Context(), schemas.Clarification{Key: "q"}, c.ifNobody)
				if paused := err != nil && err.Error() == Paused(got).Error(); got.Status != turn.status || paused != turn.paused || (err != nil && !paused) {
					t.Errorf("turn %d: the question is %q, with %v; want %q, paused: %t", i, got.Status, err, turn.status, turn.paused)
				}
				listed := journal.State().Clarifications
				if turn.status == "" && len(listed) > 0 || turn.status != "" && (len(listed) != 1 || listed[0].ID != "C-001" || listed[0].Status != turn.status) {
					t.Errorf("turn %d: the list is %+v", i, listed)
				}
				if err := journal.Close(); err != nil {
					t.Fatal(err)
				}
			}
		})
	}
}
