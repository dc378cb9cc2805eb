package fix

import (
	"cmp"
	"context"
	"slices"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A result is the candidate that a run kept.
type result struct {
	judged
	run  run.State
	kept kept
}

// lastKept returns the result of the task's latest fix that has one, if it can be checked again.
func lastKept(h run.History, task string) (r result, err error) {
	for _, s := range slices.Backward(h) {
		keeps, err := all(s, keptStep)
		if _, concluded := s.SoFar(); s.Type != route.Fix || !concluded || err != nil || len(keeps) == 0 || len(s.Violations) > 0 {
			continue
		}
		r = result{run: s, kept: keeps[len(keeps)-1]}
		candidates, err := judgeAll(s)
		if err == nil {
			r.judged, err = find(candidates, r.kept.Candidate)
		}
		switch {
		case err != nil:
		case r.Unusable != "":
			err = run.Refuse(schemas.Blocked, "run %s left nothing to check, since %s: okstra fix --task %s", s.Ref, r.Unusable, task)
		case r.Reviewed():
			err = r.CanKeep(s)
		}
		return r, err
	}
	return r, run.Refuse(schemas.Blocked, "task %s has no fix that could be checked again: okstra fix --task %[1]s", task)
}

// recheck takes the last result through the pipeline again, as its branch is now. Nobody writes,
// and reviewers are asked only about a candidate that never got as far as them.
func (f *fixer) recheck(ctx context.Context) error {
	was, err := lastKept(f.History, f.State().Task)
	if err != nil {
		return err
	}
	if f.origin, err = lead.Do(f.Lead, originStep, func() (origin, error) { return was.originNow(ctx, f) }); err != nil {
		return err
	}
	f.attempts++
	a, err := lead.Do(f.Lead, nth(attemptStep, 1), func() (attempt, error) { return was.attemptNow(ctx, f) })
	if err != nil {
		return err
	}
	if _, err := lead.Do(f.Lead, nth(reviewedStep, 1), func() ([]string, error) { return f.assessAgain(ctx, a, was) }); err != nil || len(f.State().Violations) > 0 {
		return err
	}
	ranked, passed, err := f.settle(ctx)
	if err != nil {
		return err
	}
	if err := f.keep(ctx, ranked[0], passed || was.onBranch()); err != nil || passed {
		return err
	}
	return f.askWhatWouldClear(ctx, ranked[0])
}

// onBranch is false for a revision that failed, or that waits for the operator's checkout to move.
func (r result) onBranch() bool { return r.kept.Branch != "" && r.kept.Still == "" }

// originNow has the run go on from the branch of r, if r is on one.
func (r result) originNow(ctx context.Context, f *fixer) (o origin, err error) {
	if o, err = originStep.Result(r.run); err != nil {
		return o, err
	}
	if err := worktree.Follow(ctx, f.Store, f.State().Task); err != nil || r.kept.Branch == "" {
		return o, err
	}
	shipped, _ := records.Of(r.run) // it may have been shipped under another name
	o.Branch, o.Tip = f.project.CurrentName(ctx, cmp.Or(shipped.Branch, r.kept.Branch)), r.kept.Still
	if moved, _ := f.project.IsAncestor(ctx, r.Head, "refs/heads/"+o.Branch); moved || r.onBranch() {
		o.Base, o.Tip, err = assess.Present(ctx, f.project, o.Trunk, o.Branch, o.Base, r.Head)
	}
	return o, err
}

// attemptNow returns r as the one candidate of an attempt, with whatever its branch has gained.
func (r result) attemptNow(ctx context.Context, f *fixer) (a attempt, err error) {
	c, g := r.candidate, r.goal
	c.SameAs, c.CheckedAs, c.Lines = c.ID, c.ID, 0
	if has, _ := f.project.IsAncestor(ctx, r.Head, cmp.Or(f.origin.Tip, c.Start)); has || r.onBranch() {
		c.Head = f.origin.Tip
	}
	// On a trunk that has moved, the work is held against that, as a whole.
	was, err := originStep.Result(r.run)
	if err != nil {
		return a, err
	}
	if was.Base != f.origin.Base {
		g.Start, g.From, c.Start, c.Base = f.origin.Base, f.origin.Base, f.origin.Base, f.origin.Base
	} else if kept, _ := f.project.IsAncestor(ctx, g.From, c.Head); !kept {
		g.Start, g.From, c.Start, c.Base = was.Base, was.Base, was.Base, was.Base
	}
	if err := f.readDiff(ctx, g, &c); err != nil {
		return a, err
	}
	c.Earlier = nil
	err = f.readTests(ctx, g, &c, c.Test.Files)
	return attempt{Goal: g, Candidates: []candidate{c}}, err
}

func (f *fixer) assessAgain(ctx context.Context, a attempt, was result) (reviewed []string, err error) {
	c := a.Candidates[0]
	if was.Reviewed() {
		return f.assess(ctx, a, nil, nil, &assess.Again{Run: was.run, Assessment: was.Assessment, Head: was.Head})
	}
	err = f.reviewing(ctx, a.Goal, func() error {
		return worktree.WithCheckout(ctx, f.Lead, "candidate", c.Head, func(tree git.Repo) (err error) {
			reviewed, err = f.assess(ctx, a, map[string]string{c.ID: tree.Dir}, []judged{}, nil)
			return err
		})
	})
	return reviewed, err
}
