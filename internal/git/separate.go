package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"okstra/internal/sys/disk"
)

// The files that okstra keeps in the git directory of a separate tree.
const (
	// makingFile is there while the tree is being made or removed.
	makingFile = "okstra-making"
	// givenFile lists the commits that the tree's refs began with, which are nobody's work.
	givenFile = "okstra-given"
	// agreedFile holds the commit at which the tree's branch and the project's were last the same.
	agreedFile = "okstra-agreed"
)

// A separate tree has a repository of its own, which borrows the project's objects and reads its config.
// So git commands in it change no branch, stash or setting of the operator's.
type separate struct {
	Repo
	gitDir string
}

func separateAt(dir string) separate {
	return separate{Repo{Dir: dir}, filepath.Join(dir, ".git")}
}

func (s separate) path(name string) string { return filepath.Join(s.gitDir, name) }

func (s separate) whole() bool { return exists(s.path(givenFile)) && !exists(s.path(makingFile)) }

func (s separate) halfMade() bool {
	files, err := os.ReadDir(s.gitDir)
	return exists(s.path(makingFile)) || (err == nil && len(files) == 0)
}

// linked reports whether the tree is instead a linked worktree, as those of earlier releases are.
func (s separate) linked() bool {
	info, err := os.Lstat(s.gitDir)
	return err == nil && info.Mode().IsRegular()
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// AddSeparate makes a tree with a repository of its own, and copies the ignored paths into it. Its branch exists in r too;
// see [Repo.Bring]. A tree that is already there is returned with its work, and a half-made one is made again.
func (r Repo) AddSeparate(ctx context.Context, w Worktree) (Repo, error) {
	if err := refuseOverlap(r.Dir, w.Dir); err != nil {
		return Repo{}, err
	}
	s := separateAt(resolved(w.Dir))
	switch files, _ := os.ReadDir(s.Dir); {
	case s.linked():
		w.Branch = r.CurrentName(ctx, w.Branch)
		return r.AddWorktree(ctx, w)
	case s.whole():
		return s.Repo, r.reopen(ctx, s, w)
	case len(files) > 0 && !s.halfMade() && w.Branch != "":
		return Repo{}, errNoWorktree(s.Dir, r.Dir)
	}
	if err := removeTree(s.Dir); err != nil {
		return Repo{}, err
	}
	return s.Repo, r.makeSeparate(ctx, s, w)
}

func errNoWorktree(dir, root string) error {
	return fmt.Errorf("%s holds files but is no worktree of %s; move it away", dir, root)
}

func (r Repo) makeSeparate(ctx context.Context, s separate, w Worktree) error {
	src, err := inspect(ctx, r.Dir)
	if err != nil {
		return err
	}
	if src.commit, err = r.startOf(ctx, w); err != nil {
		return err
	}
	delete(src.files, "info/attributes") // a writer has the operator's filters
	if err := os.MkdirAll(s.gitDir, 0o755); err != nil {
		return err
	}
	if err := errors.Join(os.WriteFile(s.path(makingFile), nil, 0o644), src.write(s.gitDir), s.noteGiven(src.commit)); err != nil {
		return err
	}
	if err := errors.Join(r.configure(ctx, s), r.lendFiles(ctx, s.gitDir), r.lendHooks(ctx, s)); err != nil {
		return err
	}
	if w.Branch != "" {
		if err := s.startBranch(ctx, w.Branch, src.commit); err != nil {
			return err
		}
		if err := s.git().run(ctx, "symbolic-ref", "HEAD", "refs/heads/"+w.Branch); err != nil {
			return err
		}
	}
	if err := r.fill(ctx, s.Dir, w.Copy); err != nil {
		return err
	}
	return os.Remove(s.path(makingFile))
}

// startOf returns the commit that a new tree begins at, and sees that r has the tree's branch.
func (r Repo) startOf(ctx context.Context, w Worktree) (string, error) {
	if w.Branch == "" {
		return r.Resolve(ctx, w.Start)
	}
	ref := "refs/heads/" + r.CurrentName(ctx, w.Branch)
	start, err := r.Resolve(ctx, ref)
	if err != nil {
		if start, err = r.Resolve(ctx, w.Start); err == nil {
			err = r.git().run(ctx, "update-ref", "-m", "okstra: made for a task", ref, start, "")
		}
	}
	if err != nil {
		return "", err
	}
	return start, r.Keep(ctx, w.Branch, start)
}

func (s separate) startBranch(ctx context.Context, branch, commit string) error {
	if err := s.git().run(ctx, "update-ref", "refs/heads/"+branch, commit); err != nil {
		return err
	}
	return s.agree(commit)
}

func (s separate) agree(commit string) error { return disk.Write(s.path(agreedFile), []byte(commit)) }

func (s separate) noteGiven(head string) error {
	refs, err := os.ReadFile(s.path("packed-refs"))
	if err != nil {
		return err
	}
	return os.WriteFile(s.path(givenFile), append(refs, head+" HEAD\n"...), 0o644)
}

// reopen gives the tree the operator's settings again, and puts it back on its branch.
func (r Repo) reopen(ctx context.Context, s separate, w Worktree) error {
	if err := r.configure(ctx, s); err != nil || w.Branch == "" {
		return err
	}
	if _, err := s.Resolve(ctx, "refs/heads/"+w.Branch); err != nil {
		start, err := r.startOf(ctx, w)
		if err == nil {
			err = s.startBranch(ctx, w.Branch, start)
		}
		if err != nil {
			return err
		}
	}
	return s.returnTo(ctx, w.Branch)
}

// CommitIn is [Repo.CommitAll] in r's tree at dir, under the operator's settings whatever a worker has made of them.
func (r Repo) CommitIn(ctx context.Context, dir, message string, copyIgnored []string) error {
	s := separateAt(dir)
	if s.whole() {
		if err := r.configure(ctx, s); err != nil {
			return err
		}
	}
	_, err := s.CommitAll(ctx, message, copyIgnored)
	return err
}

// MadeAfter reports whether r is a separate tree that was made later than a moment.
func (r Repo) MadeAfter(moment time.Time) bool {
	info, err := os.Stat(separateAt(r.Dir).path(givenFile))
	return err == nil && info.ModTime().After(moment)
}

// remove takes the git directory last, so that what a crash leaves is known to be half made.
func (s separate) remove() error {
	if err := os.WriteFile(s.path(makingFile), nil, 0o644); err != nil && !errors.Is(err, os.ErrPermission) {
		return err
	}
	files, _ := os.ReadDir(s.Dir) // what cannot be listed goes with the folder
	for _, file := range files {
		if file.Name() != ".git" {
			_ = removeTree(filepath.Join(s.Dir, file.Name())) // the last removal tries again, and reports
		}
	}
	return removeTree(s.Dir)
}
