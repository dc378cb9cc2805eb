package phases

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"okstra/internal/contain"
	"okstra/internal/recorder"
	"okstra/internal/run"
	"okstra/phases/vote"
	"okstra/prompts"
	"okstra/schemas"
)

const (
	criticKey = "critic"
	// roundsOverKey marks the end of the rounds on the analysers' own findings.
	roundsOverKey = "tally/rounds"
)

var (
	// tallyStep marks a count that changed nothing.
	tallyStep       = run.Step[bool]{Key: "tally"}
	criticRoundStep = run.Step[int]{Key: "critic/round"}
)

// Converge has the analysers vote on each other's findings until each has a class. A critic works
// beside the first round, and what it raises gets one more. Voters and critic are given the attachments.
func (l *Lead) Converge(ctx context.Context, attachments ...prompts.Attachment) error {
	return convergence{l}.hold(ctx, attachments)
}

// A convergence is the rounds of votes on a run's findings.
type convergence struct{ *Lead }

func (l convergence) hold(ctx context.Context, attachments []prompts.Attachment) error {
	critic := l.critic(attachments)
	var hearing sync.WaitGroup
	var gaps []Answer[schemas.Analysis]
	var criticErr error
	callCritic := sync.OnceFunc(func() {
		if len(critic.Workers) == 0 {
			return
		}
		// With no round for it to join, the critic is a batch of its own.
		_, joins := l.State().Batch(roundKey(1))
		if criticErr = l.supervisor.Open(ctx, critic.order(l.Lead), !joins); criticErr == nil {
			contain.Go(&hearing, l.stop, func() { gaps, criticErr = critic.finish(ctx, l.Lead) })
		}
	})

	err := l.rounds(ctx, attachments, callCritic)
	if err == nil {
		callCritic()
	}
	hearing.Wait()
	if err = cmp.Or(err, criticErr, context.Cause(l.stopped)); err != nil || len(critic.Workers) == 0 {
		return err
	}
	return l.voteOnGaps(ctx, critic.Workers[0], gaps, attachments)
}

func (l convergence) rounds(ctx context.Context, attachments []prompts.Attachment, opened func()) error {
	for round := 1; round <= l.State().Rounds && !l.State().Has(roundsOverKey); round++ {
		if err := l.round(ctx, round, attachments, opened); err != nil {
			return err
		}
	}
	return l.tally(roundsOverKey, true)
}

func (l convergence) critic(attachments []prompts.Attachment) Batch[schemas.Analysis] {
	s := l.State()
	critic := Batch[schemas.Analysis]{Key: criticKey, Step: schemas.StepCritic, Workers: s.Active(run.RoleCritic)}
	if batch, opened := s.Batch(criticKey); opened {
		worker, _ := s.Worker(batch.Workers[0])
		critic.Workers = []run.Worker{worker}
	}
	input := struct {
		Findings []item `json:"findings"`
	}{items(s.Raised)}
	critic.Assign = Everyone(Assignment{Data: input, Attachments: attachments})
	return critic
}

func (l convergence) voteOnGaps(ctx context.Context, critic run.Worker, gaps []Answer[schemas.Analysis], attachments []prompts.Attachment) error {
	heard := run.CriticHeard{Provider: critic.Provider}
	for _, answer := range gaps {
		heard.Gaps += len(answer.Value.Findings)
	}
	if err := raise(l.Lead, criticKey, gaps); err != nil {
		return err
	}
	if err := l.journal.Once("critic/heard", heard); err != nil {
		return err
	}
	round, err := Do(l.Lead, criticRoundStep, func() (int, error) { return l.State().Round + 1, nil })
	if err != nil {
		return err
	}
	if err := l.round(ctx, round, attachments, func() {}); err != nil {
		return err
	}
	return l.tally("tally/critic", true)
}

func roundKey(round int) string { return fmt.Sprintf("vote-%d", round) }

// round holds one round of votes on the queue, if there is a queue and anyone to vote on it.
func (l convergence) round(ctx context.Context, round int, attachments []prompts.Attachment, opened func()) error {
	s, key := l.State(), roundKey(round)
	if s.Has("tally/" + key) {
		opened()
		return nil
	}
	b := ballot{Lead: l.Lead, round: round, state: s}
	batch := Batch[schemas.Ballot]{
		Key: key, Step: schemas.StepVote, Workers: b.voters(), Announce: run.RoundOpened{Round: round, Queue: len(b.queue())},
		Assign: func(w run.Worker) Assignment {
			return Assignment{Duty: "vote", Data: b.input(w.ID), Attachments: attachments}
		},
		Each: func(a Answer[schemas.Ballot]) error { return b.cast(a.Worker.ID, a.Value.Votes) },
	}
	if _, begun := s.Batch(key); !begun && len(batch.Workers) == 0 {
		return nil
	}
	if err := l.supervisor.Open(ctx, batch.order(l.Lead), true); err != nil {
		return err
	}
	opened()
	if _, err := batch.finish(ctx, l.Lead); err != nil {
		return err
	}
	held, _ := l.State().Batch(key)
	for _, voter := range held.Workers {
		if err := b.cast(voter, nil); err != nil { // for those who gave no answer
			return err
		}
	}
	return l.tally("tally/"+key, false)
}

// tally counts the votes so far, and journals the result under key.
func (l convergence) tally(key string, final bool) error {
	s := l.State()
	if s.Has(key) {
		return nil
	}
	findings := recount(s, final)
	if sameJSON(findings, append([]schemas.Finding{}, s.Findings...)) {
		return recorder.Remember(l.journal, run.Step[bool]{Key: key}, true)
	}
	return l.journal.Once(key, run.Tallied{Findings: findings})
}

func recount(s run.State, final bool) []schemas.Finding {
	rules := vote.Rules{Adversarial: s.Adversarial, Final: final, Providers: map[string]string{}}
	for _, w := range s.Workers {
		rules.Providers[w.ID] = w.Provider
	}
	return vote.Tally(s.Raised, s.Votes, rules)
}
