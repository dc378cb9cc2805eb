package finalverification

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

func fixSubject(ctx context.Context, l *lead.Lead, sc scope, again *assess.Again) (ledger.Subject, error) {
	if len(sc.Records) > 0 {
		return stageSubject(ctx, l, sc.Records)
	}
	subject, err := branchSubject(ctx, l, again)
	if err != nil || again != nil {
		return subject, err
	}
	dirty, err := worktree.Project(l.Store).DirtyFiles(ctx, l.Config.Worktree.Copy)
	if len(dirty) > 0 {
		err = l.Notice("Only what is committed was verified. Your checkout also has uncommitted work, as in %s.", dirty[0])
	}
	return subject, err
}

func branchSubject(ctx context.Context, l *lead.Lead, again *assess.Again) (ledger.Subject, error) {
	if again != nil {
		return sameBranch(ctx, l, again.Run)
	}
	return ownBranch(ctx, l.Store, l.Option("base"))
}

// usualBase returns the default branch, as the remote has it if it does, or "" unless what is checked out has commits on top of one.
func usualBase(ctx context.Context, st *store.Store) string {
	repo := worktree.Project(st)
	remote, _ := repo.Remote(ctx) // what git cannot tell is left to --base
	base, _ := repo.DefaultBranch(ctx, remote)
	if _, err := repo.Resolve(ctx, "refs/remotes/"+remote+"/"+base); err == nil {
		base = remote + "/" + base
	}
	if _, err := ownBranch(ctx, st, base); err != nil {
		return ""
	}
	return base
}

func ownBranch(ctx context.Context, st *store.Store, base string) (s ledger.Subject, err error) {
	repo, err := git.Open(ctx, st.Root())
	if err != nil {
		return s, err
	}
	if _, err := repo.Resolve(ctx, base); err != nil {
		return s, fmt.Errorf("--base %s: %w", base, err)
	}
	if s.Commit, err = repo.Head(ctx); err != nil {
		return s, err
	}
	if s.Branch, err = repo.Branch(ctx); err != nil {
		return s, err
	}
	if s.Base, err = repo.ForkPoint(ctx, base, s.Commit); err == nil && (s.Base == "" || s.Base == s.Commit) {
		err = run.Refuse(schemas.Blocked, "%s has no commit on top of %s, so there is nothing to review; commit your work, or name another --base", cmp.Or(s.Branch, "HEAD"), base)
	}
	s.Trunk, s.Tips = base, map[string]string{}
	if s.Branch != "" {
		s.Tips[s.Branch] = s.Commit
	}
	return s, err
}

// stageSubject finds the commit that holds the stages: the end of a branch that has them all, or else a merge on a branch of its own.
func stageSubject(ctx context.Context, l *lead.Lead, records []ledger.Record) (ledger.Subject, error) {
	repo := worktree.Project(l.Store)
	s := ledger.Subject{Scope: l.Option("stage"), Tips: map[string]string{}}
	if err := worktree.Follow(ctx, l.Store, l.State().Task); err != nil {
		return s, err
	}
	trunk, trunkAt, err := worktree.Trunk(ctx, l.Store, l.History, "")
	if err != nil {
		return s, err
	}
	heads := []string{worktree.Tip(ctx, repo, records[0])}
	if s.Trunk = trunk; len(records) > 1 {
		if heads, err = worktree.Heads(ctx, repo, trunkAt, records); err != nil {
			return s, err
		}
	}
	for _, r := range records {
		s.Stages = append(s.Stages, r.Stage)
		r.Branch = repo.CurrentName(ctx, r.Branch)
		if tip, err := repo.Resolve(ctx, "refs/heads/"+r.Branch); err == nil {
			if s.Tips[r.Branch] = tip; slices.Equal(heads, []string{tip}) {
				s.Branch, s.Commit = r.Branch, tip
			}
		}
	}
	if s.Branch == "" {
		if err := merge(ctx, l, &s, heads); err != nil {
			return s, err
		}
	}
	if s.Base, err = start(ctx, repo, records, s); err != nil {
		return s, err
	}
	return s, worktree.KeepBase(ctx, l, s.Branch, s.Base, s.Commit)
}

func merge(ctx context.Context, l *lead.Lead, s *ledger.Subject, heads []string) (err error) {
	name := ledger.All
	if s.Scope != ledger.All {
		name = "only-" + s.Scope
	}
	repo, place := worktree.Project(l.Store), worktree.PlaceFor(l.Store, l.State().Task, name)
	s.Branch = repo.CurrentName(ctx, place.Branch)
	s.Commit, _ = repo.Resolve(ctx, "refs/heads/"+s.Branch)
	// A branch that has them all is left alone: the operator may have it checked out.
	lacks := func(head string) bool {
		has, _ := repo.IsAncestor(ctx, head, s.Commit)
		return !has
	}
	if s.Commit == "" || slices.ContainsFunc(heads, lacks) {
		s.Commit, err = worktree.Combine(ctx, l, place, ledger.Name(s.Stages...), heads)
	}
	s.Tips[s.Branch] = s.Commit
	return err
}

// start returns where the subject's work begins: at the stages' own base, or later if they have a newer trunk.
func start(ctx context.Context, repo git.Repo, records []ledger.Record, s ledger.Subject) (base string, err error) {
	for _, r := range records {
		if _, gone := repo.Resolve(ctx, r.Base); errors.Is(gone, git.ErrUnknownRef) {
			r.Base = s.Trunk // it was dropped from the trunk, and collected
		}
		if base, err = repo.MergeBase(ctx, cmp.Or(base, r.Base), r.Base); err != nil {
			return "", err
		}
		if shared, _ := repo.MergeBase(ctx, base, s.Commit); shared == "" {
			return "", cmp.Or(ctx.Err(), run.Refuse(schemas.Blocked, "Stage %d shares no history with %s.", r.Stage, ledger.Short(s.Commit)))
		}
	}
	if begins, err := assess.Begins(ctx, repo, s.Trunk, s.Branch, base, s.Commit); err == nil {
		return begins, nil
	}
	return repo.MergeBase(ctx, base, s.Commit)
}
