package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/gofrs/flock"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// An ApartError says why a tree's commit could not be put on the project's branch. The commit is kept all the same.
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

// Bring puts what was committed on branch in the tree at dir on p's branch of that name, and keeps the commits that are on
// none. It changes nothing in the tree. Where the branch has moved in both, it fails with an [*ApartError].
func (p Project) Bring(ctx context.Context, dir, branch string) ([]Stray, error) {
	s := treeAt(dir)
	if !s.whole() && !s.linked() {
		return nil, nil
	}
	defer p.takeTurn()()
	var err error
	if s.whole() {
		err = p.bringBranch(ctx, s, branch)
	} else if tip, gone := p.repo().Resolve(ctx, "refs/heads/"+branch); gone == nil {
		err = p.Keep(ctx, branch, tip)
	}
	strays, unkept := p.keepStrays(ctx, s, branch)
	return strays, cmp.Or(unkept, err)
}

// takeTurn waits for other okstra processes, and returns the function that lets them go on.
// The lock is on the repository's folder, so it leaves no file there.
func (p Project) takeTurn() func() {
	lock := flock.New(git.DirsOf(p.Dir).Common, flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock() // a file system without locks still serves one process
	return func() { _ = lock.Close() }
}

// tips are where a branch is in a tree and in the project, and where it last was in both. One that is gone is "".
type tips struct{ ours, theirs, agreed, name string }

func (p Project) tips(ctx context.Context, s tree, branch string) tips {
	t := tips{agreed: disk.Text(s.path(agreedFile)), name: p.repo().CurrentName(ctx, branch)}
	t.ours, _ = s.Resolve(ctx, "refs/heads/"+branch)
	t.theirs, _ = p.repo().Resolve(ctx, "refs/heads/"+t.name)
	return t
}

func (t tree) holds(ctx context.Context, tip, commit string) bool {
	held, _ := t.IsAncestor(ctx, commit, tip) // what git cannot show is not held
	return held
}

func (p Project) bringBranch(ctx context.Context, s tree, branch string) error {
	t := p.tips(ctx, s, branch)
	if t.ours == "" || t.ours == t.agreed {
		return ctx.Err()
	}
	if err := p.takeObjects(ctx, s.Repo, t.ours); err != nil {
		return err
	}
	if err := p.Keep(ctx, branch, t.ours); err != nil {
		return err
	}
	apart := &ApartError{Branch: t.name, Dir: s.Dir, Ours: t.ours, Theirs: t.theirs}
	switch {
	case t.theirs != t.agreed && s.holds(ctx, t.theirs, t.ours):
	case t.theirs == "" || t.theirs == t.agreed || s.holds(ctx, t.ours, t.theirs):
		if apart.HeldIn = p.repo().HolderOf(ctx, t.name); apart.HeldIn != "" {
			return apart
		}
		if err := p.repo().Git().Run(ctx, "update-ref", "-m", "okstra: from its worktree", "refs/heads/"+t.name, t.ours, t.theirs); err != nil {
			return err
		}
	default:
		return apart
	}
	return s.agree(t.ours)
}

// Align is [Project.Bring] in both directions, for a tree that is on its branch: the tree takes in what the operator has done
// to the branch in p. Where both have added commits, they are merged.
func (p Project) Align(ctx context.Context, dir, branch string) ([]Stray, error) {
	s := treeAt(dir)
	strays, err := p.Bring(ctx, dir, branch)
	apart, isApart := errors.AsType[*ApartError](err)
	if !s.whole() || (err != nil && (!isApart || apart.HeldIn != "")) {
		return strays, err
	}
	switch t := p.tips(ctx, s, branch); {
	case t.theirs == t.ours:
		return strays, ctx.Err()
	case t.theirs == "":
		return strays, p.repo().Git().Run(ctx, "update-ref", "-m", "okstra: from its worktree", "refs/heads/"+t.name, t.ours, "")
	case !isApart:
		if s.SwitchTo(ctx, branch, t.theirs) != nil {
			return strays, errors.Join(ctx.Err(), &ApartError{Branch: t.name, Dir: s.Dir, Ours: t.ours, Theirs: t.theirs})
		}
		return strays, s.agree(t.theirs)
	case s.holds(ctx, t.ours, t.agreed) && s.holds(ctx, t.theirs, t.agreed):
		if _, unmerged := s.Merge(ctx, "chore: merge the commits made on "+t.name, t.theirs); unmerged == nil {
			_, err = p.Bring(ctx, dir, branch)
		}
	}
	return strays, err
}
