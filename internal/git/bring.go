package git

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// An ApartError says why a separate tree's commit could not be put on the project's branch. The commit is kept all the same.
type ApartError struct {
	Branch, Dir string
	// Ours is the tree's commit, and Theirs the branch's.
	Ours, Theirs string
	// HeldIn is the operator's checkout that has the branch, if that is the reason.
	HeldIn string
}

func (e *ApartError) Error() string {
	if e.HeldIn != "" {
		return fmt.Sprintf("%s has commit %.12s, but its branch %s is checked out in %s, where okstra moves nothing; "+
			"switch to another branch there, or run `git merge %.12[2]s`", e.Dir, e.Ours, e.Branch, e.HeldIn)
	}
	return fmt.Sprintf("the branch %s is at %.12s, and its worktree has other work, at %.12s; in %s, commit what is uncommitted and "+
		"run `git merge %.12[2]s`, or give that work up with `git reset --hard %.12[2]s`", e.Branch, e.Theirs, e.Ours, e.Dir)
}

// Bring puts what was committed on branch in the tree at dir on r's branch of that name, and keeps the commits that are on
// none. It changes nothing in the tree. Where the branch has moved in both, it fails with an [*ApartError].
func (r Repo) Bring(ctx context.Context, dir, branch string) ([]Stray, error) {
	s := separateAt(resolved(dir))
	if !s.whole() && !s.linked() {
		return nil, nil
	}
	unlock, err := r.lockWorktrees(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if s.whole() {
		err = r.bringBranch(ctx, s, branch)
	} else if tip, gone := r.Resolve(ctx, "refs/heads/"+branch); gone == nil {
		err = r.Keep(ctx, branch, tip)
	}
	strays, unkept := r.keepStrays(ctx, s, branch)
	if unkept != nil {
		return strays, unkept
	}
	return strays, err
}

// tips are where a branch is in a separate tree and in the project, and where it last was in both. One that is gone is "".
type tips struct{ ours, theirs, agreed, name string }

func (r Repo) tips(ctx context.Context, s separate, branch string) tips {
	t := tips{agreed: readFile(s.path(agreedFile)), name: r.CurrentName(ctx, branch)}
	t.ours, _ = s.Resolve(ctx, "refs/heads/"+branch)
	t.theirs, _ = r.Resolve(ctx, "refs/heads/"+t.name)
	return t
}

func (s separate) holds(ctx context.Context, tip, commit string) bool {
	held, _ := s.IsAncestor(ctx, commit, tip) // what git cannot show is not held
	return held
}

func (r Repo) bringBranch(ctx context.Context, s separate, branch string) error {
	t := r.tips(ctx, s, branch)
	if t.ours == "" || t.ours == t.agreed {
		return ctx.Err()
	}
	if err := r.takeObjects(ctx, s.Repo, t.ours); err != nil {
		return err
	}
	if err := r.Keep(ctx, branch, t.ours); err != nil {
		return err
	}
	apart := &ApartError{Branch: t.name, Dir: s.Dir, Ours: t.ours, Theirs: t.theirs}
	switch {
	case t.theirs != t.agreed && s.holds(ctx, t.theirs, t.ours):
	case t.theirs == "" || t.theirs == t.agreed || s.holds(ctx, t.ours, t.theirs):
		if apart.HeldIn = r.HolderOf(ctx, t.name); apart.HeldIn != "" {
			return apart
		}
		if err := r.git().run(ctx, "update-ref", "-m", "okstra: from its worktree", "refs/heads/"+t.name, t.ours, t.theirs); err != nil {
			return err
		}
	default:
		return apart
	}
	return s.agree(t.ours)
}

// Align is [Repo.Bring] in both directions, for a tree that is on its branch: the tree takes in what the operator has done
// to the branch in r. Where both have added commits, they are merged.
func (r Repo) Align(ctx context.Context, dir, branch string) ([]Stray, error) {
	s := separateAt(resolved(dir))
	strays, err := r.Bring(ctx, dir, branch)
	apart, isApart := errors.AsType[*ApartError](err)
	if !s.whole() || (err != nil && (!isApart || apart.HeldIn != "")) {
		return strays, err
	}
	switch t := r.tips(ctx, s, branch); {
	case t.theirs == t.ours:
		return strays, ctx.Err()
	case t.theirs == "":
		return strays, r.git().run(ctx, "update-ref", "-m", "okstra: from its worktree", "refs/heads/"+t.name, t.ours, "")
	case !isApart:
		if s.git().run(ctx, "reset", "--quiet", "--keep", t.theirs) != nil {
			return strays, errors.Join(ctx.Err(), &ApartError{Branch: t.name, Dir: s.Dir, Ours: t.ours, Theirs: t.theirs})
		}
		return strays, s.agree(t.theirs)
	case s.holds(ctx, t.ours, t.agreed) && s.holds(ctx, t.theirs, t.agreed):
		if _, unmerged := s.Merge(ctx, "chore: merge the commits made on "+t.name, t.theirs); unmerged == nil {
			_, err = r.Bring(ctx, dir, branch)
		}
	}
	return strays, err
}

// HolderOf returns the folder of the worktree of r that has branch checked out, or "".
func (r Repo) HolderOf(ctx context.Context, branch string) string {
	lines, _ := r.git().records(ctx, "worktree", "list", "--porcelain", "-z") // a repository that cannot be read fails the next command too
	for _, line := range slices.Backward(lines[:slices.Index(lines, "branch refs/heads/"+branch)+1]) {
		if dir, ok := strings.CutPrefix(line, "worktree "); ok && exists(dir) {
			return dir
		} else if ok {
			break
		}
	}
	return ""
}
