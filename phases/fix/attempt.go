package fix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/runner"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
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

// seats gives each worker of the run a letter, and the operator if they compete, in an order that tells nothing of the roster's.
func (f *fixer) seats(g goal, failed []judged) []seat {
	s := f.State()
	workers := slices.DeleteFunc(slices.Clone(s.Workers), func(w run.Worker) bool { return w.Role != run.RoleAnalyser })
	if g.Own != nil && g.Own.Competes {
		workers = append(workers, run.Worker{ID: run.OperatorID})
	}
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
	seats := f.seats(g, failed)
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

// write has the workers write side by side, and commits what they leave.
func (f *fixer) write(ctx context.Context, g goal, seats []seat, failed []judged, early headStart) (attempt, error) {
	a := attempt{Goal: g}
	answers, err := f.solve(ctx, g, seats, failed, early)
	if err != nil || len(f.State().Violations) > 0 {
		return a, err
	}
	for _, s := range seats {
		switch given, answered := answers[s.worker.ID]; {
		case !answered:
		case given.tooLarge():
			a.TooLarge = append(a.TooLarge, text.Line(given.TooLarge))
		default:
			c, err := f.collect(ctx, a, s, given)
			if err != nil {
				return a, err
			}
			a.Candidates = append(a.Candidates, c)
		}
	}
	if s, competes := list.Find(seats, seat.isOperators); competes && (failed == nil || s.failed != nil && !s.failed.Mendable()) {
		c, err := f.enter(ctx, a, s)
		if err != nil {
			return a, err
		}
		a.Candidates = append(a.Candidates, c)
		slices.SortFunc(a.Candidates, func(a, b candidate) int { return cmp.Compare(a.ID, b.ID) })
	}
	if len(a.TooLarge) > 0 && len(a.Candidates) > 0 {
		return a, f.Notice("A worker found the job too large for fix, while others did it: %s", a.TooLarge[0])
	}
	return a, nil
}
