package fix

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"okstra/internal/brief"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// lastVerified returns the latest work of a task that was found ready to ship, on either road, and what it was held to.
// Its commit is the last that was reviewed.
func lastVerified(h run.History) (ledger.Subject, account, bool) {
	for _, s := range slices.Backward(h) {
		if fixed, ok := ledger.Fixed(s); ok {
			var r record
			c, _ := s.SoFar()
			err := json.Unmarshal(c.Body, &r)
			fixed.Commit = assess.ReviewedAt(s, fixed.Commit)
			return fixed.Subject, account{Title: r.Title, Summary: r.Summary, Closes: r.Closes, Cause: r.Cause, Approach: r.Approach, Tests: r.Tests, Checks: r.Held}, err == nil
		}
		if v, ok := ledger.Verifications.Of(s); ok && v.ReleaseReady() && v.Branch != "" {
			v.Commit = assess.ReviewedAt(s, v.Commit)
			return v.Subject, plannedAccount(h, s, v), true
		}
	}
	return ledger.Subject{}, account{}, false
}

// plannedAccount holds a revision to the commands of the plan's stages.
func plannedAccount(h run.History, s run.State, v ledger.Verification) account {
	a := account{Title: s.Title, Approach: v.Account}
	planned, ok := h.Plan()
	if !ok {
		return a
	}
	for _, number := range v.Stages {
		stage, _ := ledger.Find(planned.Plan().Plan, number)
		a.Checks = append(a.Checks, proof.OfStage(stage)...)
		for _, t := range proof.TestsOf(stage) {
			a.Tests = append(a.Tests, test{Command: t.Command, Files: t.Files})
		}
	}
	return a
}

// reopenable returns the branch that a task's revision goes on with, under the name that it has now.
func reopenable(ctx context.Context, st *store.Store, h run.History, r run.Request) (ledger.Subject, account, error) {
	repo := worktree.Project(st)
	work, earlier, ok := lastVerified(h)
	if branch, base := adopted(h, r.Options); branch != "" && (!ok || r.Options[targetOption] != "" && branch != repo.CurrentName(ctx, work.Branch)) {
		work, err := unverified(ctx, repo, branch, base)
		return work, account{}, err
	}
	if !ok {
		return work, earlier, run.Refuse(schemas.Blocked, "task %s has no verified branch to revise; for new work: okstra fix --task %[1]s", r.Task)
	}
	work.Branch = repo.CurrentName(ctx, work.Branch)
	if _, err := repo.Resolve(ctx, "refs/heads/"+work.Branch); err != nil {
		return work, earlier, cmp.Or(publish.UnlessMerged(ctx, st, r.Task, work.Trunk, work.Works()...),
			run.Refuse(schemas.Blocked, "branch %s is gone; bring it back with `git branch %[1]s %s`, or start anew with `okstra fix`", work.Branch, work.Commit))
	}
	return work, earlier, nil
}

func admitRevision(ctx context.Context, a *lead.Admission) error {
	repo := worktree.Project(a.Home.Store)
	work, _, err := reopenable(ctx, a.Home.Store, a.History, a.Request)
	if err == nil {
		err = publish.AdmitBranch(ctx, a, work.Branch)
	}
	if err == nil {
		err = admitAdopted(ctx, a, work)
	}
	if err != nil {
		return err
	}
	return takeFeedback(ctx, a, repo, work)
}

// reopen starts from all that the verified branch has, here and on the remote. What others have added since is checked and reviewed too.
func (f *fixer) reopen(ctx context.Context) (o origin, err error) {
	work, earlier, err := reopenable(ctx, f.Store, f.History, f.State().Request)
	if err != nil {
		return o, err
	}
	if err := worktree.Follow(ctx, f.Store, f.State().Task); err != nil {
		return o, err
	}
	o = origin{Trunk: work.Trunk, Base: work.Base, Branch: work.Branch, Tip: f.tip(ctx, work.Branch)}
	o.Goal = goal{Start: o.Tip, From: work.Commit, Change: brief.Marked(f.Option("change")), Earlier: earlier}
	if o.Goal.Start, err = f.gather(ctx, work, o.Tip); err != nil {
		return o, err
	}
	if err := f.takeInBase(ctx, work, &o.Goal); err != nil {
		return o, err
	}
	publish.FetchTrunk(ctx, f.project, work) // the forge may have merged it into the branch
	if o.Base, err = assess.Begins(ctx, f.project, work.Trunk, o.Branch, work.Base, o.Goal.Start); err != nil {
		return o, err
	}
	if whole, err := f.adopt(ctx, work, &o); whole || err != nil {
		return o, err
	}
	builtOn, _ := f.project.IsAncestor(ctx, work.Commit, o.Goal.Start)
	if sameBase, _ := f.project.IsAncestor(ctx, o.Base, work.Commit); builtOn && sameBase {
		return o, nil
	}
	if assess.OnlyRebased(ctx, f.project, work.Base, work.Commit, o.Base, o.Goal.Start) {
		o.Goal.From = o.Goal.Start
		return o, nil
	}
	if o.Goal.From = o.Base; builtOn {
		return o, f.Notice("Branch %s has a newer base and other changes, so all of it is checked and reviewed again.", o.Branch)
	}
	return o, f.Notice("Branch %s was rewritten since it was verified, so all of it is checked and reviewed again.", o.Branch)
}

// gather returns a commit with the tip of the work's branch, a revision that waits for it, and what the remote's branch has gained.
// It moves no branch.
func (f *fixer) gather(ctx context.Context, work ledger.Subject, tip string) (start string, err error) {
	merge := func(commit, whose string) (string, error) {
		merged, err := f.project.MergeCommit(ctx, start, commit, worktree.Fit(ctx, f.Lead)("chore: merge the commits made on "+whose))
		if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
			return "", run.Refuse(schemas.Blocked, "Branch %s and %s conflict in %s, so no worker was started. Merge the two yourself, and revise again.",
				work.Branch, whose, strings.Join(conflict.Files, ", "))
		}
		return merged, err
	}
	if start = tip; work.Waits != nil && f.tip(ctx, work.Waits.On) != "" {
		if start, err = merge(f.tip(ctx, work.Waits.On), work.Waits.On); err != nil {
			return "", err
		}
	}
	remote, _ := f.project.Remote(ctx)
	if remote == "" {
		return start, nil
	}
	pushed, err := f.project.Fetch(ctx, remote, work.Branch)
	if err != nil { // it need not have been pushed
		return start, ctx.Err()
	}
	// What git cannot show is merged, which says why.
	has := func(tip, commit string) bool { return holds(ctx, f.project, tip, commit) }
	if has(start, pushed) || has(work.Commit, pushed) && !has(pushed, start) { // the second was rewritten here, and has gained nothing there
		return start, nil
	}
	if rebased, _ := f.project.Contains(ctx, pushed, work.Base, start); !rebased || has(pushed, start) {
		return merge(pushed, remote+"/"+work.Branch)
	}
	if holder := f.project.HolderOf(ctx, work.Branch); holder != "" {
		return "", run.Refuse(schemas.Blocked, "Branch %s was rewritten on %s, so no worker was started. In %s, run `git reset --keep %s`, and revise again.", work.Branch, remote, holder, ledger.Short(pushed))
	}
	return pushed, nil
}
