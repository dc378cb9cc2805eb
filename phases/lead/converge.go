package lead

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store/recorder"
	"okstra/internal/sys/panics"
	"okstra/internal/text"
	"okstra/phases/internal/claimcheck"
	"okstra/phases/internal/vote"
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
// The terms say what the findings are about, where they are more than claims about the code as it is.
func (l *Lead) Converge(ctx context.Context, terms schemas.VoteTerms, attachments ...prompts.Attachment) error {
	return l.Try(ctx, Case{Terms: terms, Attachments: attachments})
}

// A Case is what a vote is held on, besides the findings.
type Case struct {
	Terms schemas.VoteTerms
	// Attachments are for the voters and the critic.
	Attachments []prompts.Attachment
	// Owed are findings on earlier work, each with the checks that proved it. One is raised against each change that does not pass those.
	Owed []schemas.Finding
	// AtStake names the changes whose verdict or rank a vote could still alter, given the state as counted so far. Terms
	// with ChecksFirst need it. It must give the same for the same key after a resume.
	AtStake func(key string, counted run.State) ([]string, error)
	// InDoubt, if set, picks the findings that are voted on where the terms are lean.
	InDoubt func(schemas.Finding) bool
}

// Try is [Lead.Converge] for a case.
func (l *Lead) Try(ctx context.Context, c Case) error {
	rounds, err := open(ctx, l, c, 1)
	if err == nil {
		err = rounds.hold(ctx)
	}
	if err != nil {
		return err
	}
	// A run that is carried over may have had its last count under the rules of its own workflow.
	if findings, changed := recountChanges(l.State(), true); changed {
		return l.journal.Record(run.Tallied{Findings: findings})
	}
	return nil
}

// A convergence is the rounds of votes on a run's findings.
type convergence struct {
	*Lead
	Case
	// first is the number of its first round.
	first int
}

// open does what comes before the first round. A run keeps the terms that it began to vote on.
func open(ctx context.Context, l *Lead, c Case, first int) (convergence, error) {
	if err := l.journal.Once("vote/terms", run.VoteOpened{VoteTerms: c.Terms}); err != nil {
		return convergence{}, err
	}
	c.Terms = *l.State().Terms
	rounds := convergence{l, c, first}
	return rounds, rounds.prove(ctx, roundKey(first), c.Owed)
}

func (l convergence) hold(ctx context.Context) error {
	critic := l.critic()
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
			panics.Go(&hearing, l.stop, func() { gaps, criticErr = critic.finish(ctx, l.Lead) })
		}
	})

	err := l.rounds(ctx, callCritic)
	if err == nil {
		callCritic()
	}
	hearing.Wait()
	if err = cmp.Or(err, criticErr, context.Cause(l.stopped)); err != nil || len(critic.Workers) == 0 {
		return err
	}
	return l.voteOnGaps(ctx, critic.Workers[0], gaps)
}

func (l convergence) rounds(ctx context.Context, opened func()) error {
	for round := 1; round <= l.State().Rounds && !l.State().Has(roundsOverKey); round++ {
		if err := l.round(ctx, roundKey(round), round, opened); err != nil {
			return err
		}
	}
	return tally(l.Lead, roundsOverKey, true)
}

func (l convergence) critic() Batch[schemas.Analysis] {
	s := l.State()
	critic := Batch[schemas.Analysis]{Key: criticKey, Step: schemas.StepCritic, Workers: s.Active(run.RoleCritic)}
	if batch, opened := s.Batch(criticKey); opened {
		worker, _ := s.Worker(batch.Workers[0])
		critic.Workers = []run.Worker{worker}
	}
	input := struct {
		Findings []item `json:"findings"`
	}{list.Map(s.Raised, itemOf)}
	critic.Assign = Everyone(Assignment{Data: input, Attachments: l.Attachments})
	return critic
}

func (l convergence) voteOnGaps(ctx context.Context, critic run.Worker, gaps []Answer[schemas.Analysis]) error {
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
	if err := l.prove(ctx, criticKey, nil); err != nil {
		return err
	}
	if err := l.round(ctx, criticKey, round, func() {}); err != nil {
		return err
	}
	return tally(l.Lead, "tally/critic", true)
}

func roundKey(round int) string { return fmt.Sprintf("vote-%d", round) }

// round holds one round of votes on the queue, if anyone has something to read, and then runs the checks that are due.
// Its number passes to the critic's if it was not held, so it has a name too.
func (l convergence) round(ctx context.Context, name string, round int, opened func()) error {
	key := "tally/" + roundKey(round)
	if l.State().Has(key) {
		opened()
	} else {
		atStake, err := l.atStake(name)
		if err != nil {
			return err
		}
		r := newBallot(l, round, atStake).asRound(l.Attachments)
		r.opened = opened
		votes, err := r.Hold(ctx, l.Lead)
		if err == nil && len(votes) > 0 {
			err = tally(l.Lead, key, false)
		}
		if err != nil {
			return err
		}
	}
	if _, overtaken := l.State().Batch(roundKey(round + 1)); overtaken {
		return nil
	}
	if l.Terms.ChecksFirst {
		return l.prove(ctx, "after-"+name, nil)
	}
	return l.runDueChecks(ctx)
}

func (l convergence) atStake(name string) ([]string, error) {
	if !l.Terms.ChecksFirst {
		return nil, nil
	}
	s := l.State()
	s.Findings = recount(s, true)
	return l.AtStake(name, s)
}

// runDueChecks runs the checks of the findings that are disputed or grave. Nothing hangs on the others.
func (l convergence) runDueChecks(ctx context.Context) error {
	s := l.State()
	var due []schemas.CheckRun
	for _, f := range s.Findings {
		for _, c := range f.Checks {
			if c.Result == nil && (f.Severity != schemas.Minor || len(objections(f, l.Terms)) > 0) {
				due = append(due, c)
			}
		}
	}
	if len(due) == 0 || l.Terms.Subject == schemas.SubjectProposals || len(s.Violations) > 0 {
		return nil
	}
	if err := l.RunChecks(ctx, due); err != nil {
		return err
	}
	return tally(l.Lead, "tally/checks-"+text.Digest(string(JSON(due))), false)
}

// tally counts the votes so far, and journals the result under key.
func tally(l *Lead, key string, final bool) error {
	s := l.State()
	if s.Has(key) {
		return nil
	}
	if findings, changed := recountChanges(s, final); changed {
		return l.journal.Once(key, run.Tallied{Findings: findings})
	}
	return recorder.Remember(l.journal, run.Step[bool]{Key: key}, true)
}

func recountChanges(s run.State, final bool) (findings []schemas.Finding, changed bool) {
	findings = recount(s, final)
	return findings, !sameJSON(findings, append([]schemas.Finding{}, s.Findings...))
}

func recount(s run.State, final bool) []schemas.Finding {
	if s.Has(keptFindingsKey) {
		return s.Findings // their votes are in the run that raised them
	}
	rules := vote.Rules{Adversarial: s.Adversarial, Final: final, Providers: map[string]string{}, Terms: s.Terms, Checks: list.Map(s.Checks, claimcheck.Shortened)}
	for _, w := range s.Workers {
		rules.Providers[w.ID] = w.Provider
	}
	return s.WithWaivers(vote.Tally(s.Raised, s.Votes, rules))
}

// Deliberate puts the findings of answers on record, and has the analysers vote on them. It is for a run that
// reviews more than once, and has no critic: earlier counts the times that it has done so before.
func Deliberate[T Analysis](ctx context.Context, l *Lead, earlier int, answers []Answer[T], c Case) error {
	name := fmt.Sprintf("review-%d", earlier+1)
	if l.State().Has("tally/" + name) {
		return nil
	}
	if err := Collect(l, name, answers); err != nil {
		return err
	}
	most := l.State().Rounds
	rounds, err := open(ctx, l, c, earlier*max(most, 1)+1)
	if err != nil {
		return err
	}
	for round := rounds.first; round < rounds.first+most; round++ {
		if err := rounds.round(ctx, roundKey(round), round, func() {}); err != nil {
			return err
		}
	}
	return tally(l, "tally/"+name, true)
}

const keptFindingsKey = "findings/kept"

// KeepFindings makes findings that an earlier run has voted on this run's own, so that its report
// shows them and the operator can waive them. It is for a run that raises none.
func (l *Lead) KeepFindings(findings []schemas.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	return l.journal.Once(keptFindingsKey, run.Tallied{Findings: findings})
}
