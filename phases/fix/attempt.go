package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/runner"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/prompts"
	"okstra/schemas"
)

// An attempt is what one round of writing gave.
type attempt struct {
	Goal       goal        `json:"goal"`
	Candidates []candidate `json:"candidates,omitempty"`
	// TooLarge holds the reasons of the workers that declined.
	TooLarge []string `json:"tooLarge,omitempty"`
}

func candidatesOf(attempts []attempt) (candidates []candidate) {
	for _, a := range attempts {
		candidates = append(candidates, a.Candidates...)
	}
	return candidates
}

// A seat is a worker's part in an attempt.
type seat struct {
	worker run.Worker
	id     string
	place  ledger.Place
	// failed is the candidate that it is to repair, if any.
	failed *judged
	// drafting has its files committed on no branch.
	drafting bool
}

// authors returns the workers that take part in an attempt: all, or for a repair those whose candidates failed.
func (f *fixer) authors(failed []judged) []run.Worker {
	return slices.DeleteFunc(f.State().Active(run.RoleAnalyser), func(w run.Worker) bool {
		return failed != nil && !slices.ContainsFunc(failed, func(c judged) bool { return c.Worker == w.ID })
	})
}

// seats gives each worker of the run a letter, in an order that tells nothing of the roster's.
func (f *fixer) seats(failed []judged) []seat {
	s := f.State()
	workers := slices.DeleteFunc(slices.Clone(s.Workers), func(w run.Worker) bool { return w.Role != run.RoleAnalyser })
	slices.SortFunc(workers, func(a, b run.Worker) int {
		return cmp.Compare(text.Digest(s.String()+a.ID), text.Digest(s.String()+b.ID))
	})
	seats := make([]seat, len(workers))
	for i, w := range workers {
		id := string(rune('A' + i))
		if f.attempts > 1 {
			id += strconv.Itoa(f.attempts)
		}
		seats[i] = seat{worker: w, id: id, place: f.placeOf(id)}
		if at := slices.IndexFunc(failed, func(c judged) bool { return c.Worker == w.ID }); at >= 0 {
			seats[i].failed = &failed[at]
		}
	}
	return seats
}

// attempt has candidates written, checked and reviewed. Their trees last as long as it does.
func (f *fixer) attempt(ctx context.Context, g goal, failed []judged) error {
	seats := f.seats(failed)
	_, err := lead.Do(f.Lead, nth(reviewedStep, f.attempts), func() (reviewed []string, err error) {
		err = f.reviewing(ctx, g, func() error {
			early := headStart{fixer: f, Ahead: runner.NewAhead(ctx), drafts: map[string]string{}}
			defer early.Stop()
			a, err := lead.Do(f.Lead, nth(attemptStep, f.attempts), func() (attempt, error) { return f.write(ctx, g, seats, failed, early) })
			if err != nil || len(a.Candidates) == 0 || len(f.State().Violations) > 0 {
				return err
			}
			if err := f.Enter("check"); err != nil {
				return err
			}
			early.finish(a)
			dirs := map[string]string{}
			for _, s := range seats {
				dirs[s.id] = s.place.Dir
			}
			reviewed, err = f.assess(ctx, a, dirs, failed, nil)
			return err
		})
		return reviewed, err
	})
	if refusal, _ := errors.AsType[run.Refusal](err); err != nil && refusal.Status != schemas.Blocked && len(f.State().Violations) == 0 {
		return err
	}
	for _, s := range seats {
		if err := f.discard(ctx, s.place); err != nil {
			return err
		}
	}
	return err
}

// reviewing guards a checkout of the code before the candidates, which their reviewers read, for the length of do.
func (f *fixer) reviewing(ctx context.Context, g goal, do func() error) error {
	name := fmt.Sprintf("review-%d", f.attempts)
	return worktree.WithCheckout(ctx, f.Lead, name, g.From, func(before git.Repo) error {
		if err := f.Guard(ctx, name, before.Dir); err != nil {
			return err
		}
		return do()
	})
}

// write has the workers write side by side, again after each round of their questions, and commits what they leave.
func (f *fixer) write(ctx context.Context, g goal, seats []seat, failed []judged, early headStart) (attempt, error) {
	a := attempt{Goal: g}
	var answers []lead.Answer[solution]
	for round, asked := 1, true; asked; round++ {
		key := executeKey(f.attempts, round)
		var err error
		if answers, err = f.execute(ctx, key, g, seats, failed, early); err != nil || len(f.State().Violations) > 0 {
			return a, err
		}
		if len(answers) == 0 && f.attempts == 1 {
			return a, lead.NoAnswer(f.State(), key)
		}
		if asked, err = f.askOperator(ctx, key, answers); err != nil {
			return a, err
		}
	}
	for _, s := range seats {
		i := slices.IndexFunc(answers, func(a lead.Answer[solution]) bool { return a.Worker.ID == s.worker.ID })
		switch {
		case i < 0:
		case answers[i].Value.tooLarge():
			a.TooLarge = append(a.TooLarge, text.Line(answers[i].Value.TooLarge))
		default:
			c, err := f.collect(ctx, a, s, answers[i].Value)
			if err != nil {
				return a, err
			}
			a.Candidates = append(a.Candidates, c)
		}
	}
	if len(a.TooLarge) > 0 && len(a.Candidates) > 0 {
		return a, f.Notice("A worker found the job too large for fix, while others did it: %s", a.TooLarge[0])
	}
	return a, nil
}

func (f *fixer) execute(ctx context.Context, key string, g goal, seats []seat, failed []judged, early headStart) (answers []lead.Answer[solution], err error) {
	workers := f.authors(failed)
	if batch, opened := f.State().Batch(key); opened {
		workers = slices.DeleteFunc(slices.Clone(f.State().Workers), func(w run.Worker) bool { return !slices.Contains(batch.Workers, w.ID) })
	}
	assignments := map[string]lead.Assignment{}
	for _, s := range seats {
		if !slices.ContainsFunc(workers, func(w run.Worker) bool { return w.ID == s.worker.ID }) {
			continue
		}
		tree, err := f.openTree(ctx, s, g)
		if err != nil {
			return nil, err
		}
		assignments[s.worker.ID] = lead.Assignment{Duty: "fix", Data: f.job(g, s), Attachments: g.attachments(), Writable: tree}
	}
	gather := func(ctx context.Context) (err error) {
		answers, err = lead.Gather(ctx, f.Lead, lead.Batch[solution]{
			Key: key, Step: schemas.StepExecute, Workers: workers, Announce: run.PhaseEntered{Phase: run.Phase(schemas.StepExecute)},
			Assign: func(w run.Worker) lead.Assignment { return assignments[w.ID] },
			Each: func(a lead.Answer[solution]) error {
				s, _ := list.Find(seats, func(s seat) bool { return s.worker.ID == a.Worker.ID })
				early.answered(ctx, key, g, s, a)
				return nil
			},
		})
		return err
	}
	err = f.besideBase(ctx, gather)
	return answers, err
}

// askOperator puts the workers' new questions to the operator, and reports whether the work waited for one.
func (f *fixer) askOperator(ctx context.Context, batch string, answers []lead.Answer[solution]) (waited bool, err error) {
	var blocking []schemas.Clarification
	for _, a := range answers {
		for _, q := range a.Value.Questions {
			about := "/" + text.Digest(q.Statement)
			askedBefore := slices.ContainsFunc(f.State().Clarifications, func(c schemas.Clarification) bool {
				return strings.HasSuffix(c.Key, about) && c.Status != schemas.Obsolete && (c.Inherited || c.Key != batch+about)
			})
			if askedBefore || strings.TrimSpace(q.Statement) == "" {
				continue
			}
			// A worker that asks instead of working waits for the answer, whatever it says of that.
			if q.Blocks != schemas.BlocksNothing || !a.Value.done() {
				q.Blocks = schemas.BlocksNextPhase
			}
			q.Options = slices.DeleteFunc(q.Options, func(option string) bool { return strings.TrimSpace(option) == "" })
			c, err := f.Ask(ctx, schemas.Clarification{Key: batch + about, Scope: schemas.ScopeReport, Question: q}, questions.Leave)
			if err != nil {
				return false, err
			}
			if c.Blocks != schemas.BlocksNothing {
				blocking = append(blocking, c)
			}
		}
	}
	for _, c := range blocking {
		if _, err := f.Ask(ctx, c, questions.Pause); err != nil {
			return false, err
		}
	}
	return len(blocking) > 0, nil
}

// A job is the input of a worker that writes.
type job struct {
	// Commands must pass, besides the worker's own test.
	Commands     []string `json:"commands"`
	EarlierTests []test   `json:"earlierTests,omitempty"`
	Repair       *repair  `json:"repair,omitempty"`
	// Proved are the findings on other code than its own, whose checks it must pass too.
	Proved   []gate.Blocker `json:"provedFindings,omitempty"`
	Revising bool           `json:"revising,omitempty"`
}

// HasChecks tells the prompt whether a finding comes with a check.
func (j job) HasChecks() bool {
	return len(j.Proved) > 0 || j.Repair != nil && slices.ContainsFunc(j.Repair.Findings, func(b gate.Blocker) bool { return len(b.Checks) > 0 })
}

// A repair is what stands against a worker's last candidate.
type repair struct {
	Kind     schemas.ChangeKind `json:"kind,omitempty"`
	Test     test               `json:"test"`
	Failures []failure          `json:"failures,omitempty"`
	Findings []gate.Blocker     `json:"findings,omitempty"`
}

type failure struct {
	Text   string `json:"text"`
	Output string `json:"output,omitempty"`
}

func (f *fixer) job(g goal, s seat) job {
	j := job{Commands: []string{}, EarlierTests: g.Earlier.Tests, Revising: g.Change != ""}
	for _, c := range (proof.Change{Checks: proof.Binding(g.Earlier.Checks, f.Config)}).AtHead(f.Config) {
		j.Commands = append(j.Commands, c.Command)
	}
	var own []gate.Blocker
	if c := s.failed; c != nil {
		own = slices.Concat(c.Holding, gate.Unvoted(f.State(), c.Findings))
		j.Repair = &repair{Kind: c.Kind, Test: c.Test, Findings: own}
		for _, cause := range c.Failures {
			j.Repair.Failures = append(j.Repair.Failures, failure{cause.Text, cause.Output})
		}
	}
	j.Proved = besides(f.owed(g, s.failed != nil), own)
	return j
}

func (g goal) attachments() []prompts.Attachment {
	if g.Change == "" {
		return nil
	}
	return []prompts.Attachment{{Title: "What is asked for now", Text: g.Change}}
}
