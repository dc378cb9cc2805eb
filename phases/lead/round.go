package lead

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/schemas"
)

// mostOnBallot is the most items that one answer is asked about, since [schemas.Decode] refuses a longer list.
const mostOnBallot = 1000

// A Round is one round of votes on things that have ids. A voter answers with a B, which holds a V for each.
type Round[B, V any] struct {
	// Key, Step and Announce are those of its batch. Ballots that are too long for one answer go on in further batches.
	Key      string
	Step     schemas.Step
	Announce run.Event
	Voters   []run.Worker
	// Asked returns the ids that a voter is to speak to, and Assign its assignment for some of them. Both must give the same after a resume.
	Asked  func(voter string) []string
	Assign func(voter string, ids []string) Assignment
	// Read returns the valid votes in a voter's answer, by id.
	Read func(voter string, answer B) map[string]V
	// Missing returns the verification error of a voter that gave no valid vote on id.
	Missing func(id, reason string) V

	// cast, if set, sees a voter's votes of one batch as they come in, and may see them again.
	cast func(batch, voter string, votes []V) error
	// opened, if set, is called once the first batch is on record.
	opened func()
}

// Hold asks each voter that has something to vote on, and returns each one's votes, in the order in which it was asked.
func (r Round[B, V]) Hold(ctx context.Context, l *Lead) (map[string][]V, error) {
	all := map[string][]V{}
	for part := 0; ; part++ {
		batch := r.batch(l.State(), part)
		if _, begun := l.State().Batch(batch.Key); !begun && len(batch.Workers) == 0 {
			return all, nil
		}
		if err := l.supervisor.Open(ctx, batch.order(l), true); err != nil {
			return nil, err
		}
		if r.opened != nil {
			r.opened()
		}
		answers, err := batch.finish(ctx, l)
		if err != nil {
			return nil, err
		}
		given := map[string]B{}
		for _, a := range answers {
			given[a.Worker.ID] = a.Value
		}
		s := l.State()
		held, _ := s.Batch(batch.Key)
		for _, voter := range held.Workers {
			var failure string
			if d, tried := s.LastAttempt(batch.Key, voter); tried && d.Failure != "" {
				failure = d.Reason
			}
			votes, err := r.take(batch.Key, part, voter, given[voter], failure)
			if err != nil {
				return nil, err
			}
			all[voter] = append(all[voter], votes...)
		}
	}
}

// ids returns what a voter is asked about in one of the round's batches.
func (r Round[B, V]) ids(voter string, part int) []string {
	asked := r.Asked(voter)
	return asked[min(part*mostOnBallot, len(asked)):min((part+1)*mostOnBallot, len(asked))]
}

func (r Round[B, V]) batch(s run.State, part int) Batch[B] {
	b := Batch[B]{Key: r.Key, Step: r.Step, Announce: r.Announce}
	if part > 0 {
		b.Key, b.Announce = fmt.Sprintf("%s-part-%d", r.Key, part+1), nil
	}
	for _, voter := range r.Voters {
		if now, ok := s.Worker(voter.ID); ok && !now.Out && len(r.ids(voter.ID, part)) > 0 {
			b.Workers = append(b.Workers, voter)
		}
	}
	b.Assign = func(w run.Worker) Assignment { return r.Assign(w.ID, r.ids(w.ID, part)) }
	b.trim = func(w run.Worker, answer string) string { return withoutUnasked(r.ids(w.ID, part), answer) }
	b.Each = func(a Answer[B]) error {
		_, err := r.take(b.Key, part, a.Worker.ID, a.Value, "")
		return err
	}
	return b
}

// take returns a vote on each item that a voter was asked about in a batch.
func (r Round[B, V]) take(batch string, part int, voter string, answer B, failure string) ([]V, error) {
	given := r.Read(voter, answer)
	var votes []V
	for _, id := range r.ids(voter, part) {
		vote, ok := given[id]
		if !ok {
			vote = r.Missing(id, cmp.Or(failure, "it gave no vote on this item"))
		}
		votes = append(votes, vote)
	}
	if r.cast == nil {
		return votes, nil
	}
	return votes, r.cast(batch, voter, votes)
}

// withoutUnasked drops from an answer what it says of items that its voter was not given. That
// counts for nothing, so whatever is wrong with it must not cost the voter the rest.
func withoutUnasked(asked []string, answer string) string {
	var ballot struct {
		Votes   []json.RawMessage `json:"votes"`
		Replies []json.RawMessage `json:"replies,omitempty"`
	}
	if json.Unmarshal([]byte(answer), &ballot) != nil || len(ballot.Votes)+len(ballot.Replies) == 0 {
		return answer
	}
	unasked := func(vote json.RawMessage) bool {
		var on struct{ ID string }
		return json.Unmarshal(vote, &on) != nil || !slices.Contains(asked, on.ID)
	}
	ballot.Votes, ballot.Replies = slices.DeleteFunc(ballot.Votes, unasked), slices.DeleteFunc(ballot.Replies, unasked)
	return string(JSON(ballot))
}
