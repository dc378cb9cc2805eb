package fix

import (
	"cmp"
	"context"
	"slices"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A result is the candidate that a run kept.
type result struct {
	judged
	run    run.State
	origin origin
	kept   kept
}

// resultOf returns nil for a run that has none.
func resultOf(s run.State) (*result, error) {
	keeps, err := all(s, keptStep)
	if _, concluded := s.SoFar(); s.Type != route.Fix || !concluded || err != nil || len(keeps) == 0 || len(s.Violations) > 0 {
		return nil, nil
	}
	r := result{run: s, kept: keeps[len(keeps)-1]}
	if r.origin, err = originStep.Result(s); err != nil {
		return nil, err
	}
	// Shipping puts it on its branch, maybe under another name.
	if shipped, _ := records.Of(s); !slices.Contains([]publish.Verdict{"", publish.Skipped, publish.Cancelled, publish.Landed}, shipped.Handoff) {
		r.kept.Branch, r.kept.Still, r.kept.Aside = shipped.Branch, "", ""
		r.origin.Shipped, r.origin.PullRequest = shipped.Commit, shipped.PullRequest
	}
	candidates, err := judgeAll(s)
	if err == nil {
		r.judged, r.kept, err = repick(candidates, r.kept)
	}
	return &r, err
}

// lastResult returns the task's latest result, if it can be checked again.
func lastResult(ctx context.Context, repo git.Repo, h run.History, task string) (*result, error) {
	for _, s := range slices.Backward(h) {
		switch r, err := resultOf(s); {
		case err != nil:
			return nil, err
		case r == nil || r.abandoned(ctx, repo):
		case r.Unusable != "":
			return nil, run.Refuse(schemas.Blocked, "run %s left nothing to check, since %s: okstra fix --task %s", s.Ref, r.Unusable, task)
		case r.Reviewed():
			return r, r.CanKeep(s)
		default:
			return r, nil
		}
	}
	return nil, run.Refuse(schemas.Blocked, "task %s has no fix that could be checked again: okstra fix --task %[1]s", task)
}

func admitRecheck(ctx context.Context, a *lead.Admission) error {
	r, err := lastResult(ctx, worktree.Project(a.Home.Store), a.History, a.Request.Task)
	if err != nil {
		return err
	}
	work := ledger.Record{Base: r.origin.Base, Head: r.Head}
	if r.onBranch() {
		work.Branch = r.kept.Branch
	}
	return publish.UnlessMerged(ctx, a.Home.Store, a.Request.Task, r.origin.Trunk, work)
}

// onBranch is false for a revision that failed, or that waits for the operator's checkout to move.
func (r result) onBranch() bool { return r.kept.Branch != "" && r.kept.Still == "" }

// abandoned reports whether r is a revision that can no longer reach its branch, which leaves the branch's own work to check.
func (r result) abandoned(ctx context.Context, repo git.Repo) bool {
	if r.onBranch() || r.origin.Branch == "" {
		return false
	}
	tip, gone := repo.Resolve(ctx, "refs/heads/"+repo.CurrentName(ctx, r.origin.Branch))
	taken, _ := repo.IsAncestor(ctx, r.Head, tip)
	return r.Unusable != "" || (gone == nil && tip != r.origin.Tip && !taken)
}

// recheck takes the last result through the pipeline again, as its branch is now. Nobody writes,
// and reviewers are asked only about a candidate that never got as far as them.
func (f *fixer) recheck(ctx context.Context) error {
	if err := worktree.Follow(ctx, f.Store, f.State().Task); err != nil {
		return err
	}
	was, err := lastResult(ctx, f.project, f.History, f.State().Task)
	if err != nil {
		return err
	}
	if f.origin, err = lead.Do(f.Lead, originStep, func() (origin, error) { return was.originNow(ctx, f) }); err != nil {
		return err
	}
	f.Runner.Stranger = f.origin.Strangers
	f.attempts++
	a, err := lead.Do(f.Lead, nth(attemptStep, 1), func() (attempt, error) { return was.attemptNow(ctx, f) })
	if err != nil {
		return err
	}
	if _, err := lead.Do(f.Lead, nth(reviewedStep, 1), func() ([]string, error) { return f.assessAgain(ctx, a, *was) }); err != nil || len(f.State().Violations) > 0 {
		return err
	}
	ranked, passed, err := f.settle(ctx)
	if err != nil {
		return err
	}
	if err := f.keep(ctx, ranked[0], passed || ranked[0].Head == f.origin.Tip); err != nil || passed {
		return err
	}
	return f.askWhatWouldClear(ctx, ranked[0])
}

// originNow has the run go on from the branch that r is on, or is meant for.
func (r result) originNow(ctx context.Context, f *fixer) (o origin, err error) {
	o = r.origin
	o.Branch, o.Tip = cmp.Or(r.kept.Branch, o.Branch), cmp.Or(r.kept.Still, o.Tip)
	if o.Branch == "" {
		return o, nil
	}
	o.Branch = f.project.CurrentName(ctx, o.Branch)
	verified, _, passed := lastVerified(f.History)
	o.Passed = passed && f.project.CurrentName(ctx, verified.Branch) == o.Branch
	if moved, _ := f.project.IsAncestor(ctx, r.Head, "refs/heads/"+o.Branch); moved || r.onBranch() {
		o.Base, o.Tip, err = assess.Present(ctx, f.project, o.Trunk, o.Branch, o.Base, r.Head)
	}
	return o, err
}

// attemptNow returns r as the one candidate of an attempt, with whatever its branch has gained.
func (r result) attemptNow(ctx context.Context, f *fixer) (a attempt, err error) {
	c, g := r.candidate, r.goal
	c.SameAs, c.CheckedAs, c.Lines, c.TestLines = c.ID, c.ID, 0, 0
	if has, _ := f.project.IsAncestor(ctx, r.Head, cmp.Or(f.origin.Tip, c.Start)); has || r.onBranch() {
		c.Head = f.origin.Tip
	}
	// Work that was rewritten, or put on a newer trunk, is checked as a whole.
	if builtOn, _ := f.project.IsAncestor(ctx, g.From, c.Head); !builtOn || r.origin.Base != f.origin.Base {
		g.Start, g.From, c.Start, c.Base = f.origin.Base, f.origin.Base, f.origin.Base, f.origin.Base
		switch earlier := g.Earlier.Tests; { // a revision's kind is not that of the whole
		case c.Kind.IsBehaviour():
		case len(earlier) > 0:
			c.Kind, c.Test = "", earlier[0]
		case g.Change != "":
			c.Kind = schemas.Refactor
		}
	}
	if err := f.readDiff(ctx, g, &c); err != nil {
		return a, err
	}
	if c.Hooks, err = commits.Recheck(ctx, f.Lead, c.Hooks, g.Start, c.Head, f.placeOf(c.ID).Branch); err != nil {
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

// stillPasses stops the shipping of a commit that a recheck has failed while this run waited.
func (f *fixer) stillPasses(commit string) error {
	history, err := f.Store.History(f.State().Task)
	if err != nil {
		return err
	}
	for _, s := range slices.Backward(history) {
		v, judged := ledger.VerificationOf(s)
		switch {
		case s.Seq <= f.State().Seq || !judged || v.Commit != commit:
		case v.ReleaseReady():
			return nil
		default:
			return publish.Stopf(route.Fix, "The verdict of run %s is %s, which does not allow a release.", s.Ref, v.Verdict)
		}
	}
	return nil
}
