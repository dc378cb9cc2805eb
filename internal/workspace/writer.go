package workspace

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// Open returns the tree at dir with its work, or else makes it, with the paths of p.Copy. It is on branch, which starts
// at start unless the project has it already; see [Project.Bring]. With no branch, it is detached at start.
func (p Project) Open(ctx context.Context, dir, branch, start string) (git.Repo, error) {
	if err := refuseOverlap(p.Dir, dir); err != nil {
		return git.Repo{}, err
	}
	switch t := treeAt(dir); {
	case t.wholeLinked():
		if err := t.sealLinked(p.Dir); err != nil {
			return git.Repo{}, err
		}
		return t.Repo, t.returnTo(ctx, p.repo().CurrentName(ctx, branch))
	case t.whole():
		return t.Repo, p.reopen(ctx, t, branch, start)
	case branch != "" && t.foreign():
		return git.Repo{}, errNoWorktree(t.Dir, p.Dir)
	}
	commit, err := p.startOf(ctx, branch, start)
	if err == nil {
		err = p.Discard(ctx, disk.Resolved(dir))
	}
	if err != nil {
		return git.Repo{}, err
	}
	t := treeAt(dir)
	return t.Repo, p.checkOut(ctx, t, commit, branch)
}

// foreign reports whether the folder holds files that okstra did not put there.
func (t tree) foreign() bool {
	files, _ := os.ReadDir(t.Dir)
	return len(files) > 0 && !t.whole() && !t.halfMade() && !t.wholeLinked()
}

func errNoWorktree(dir, root string) error {
	return fmt.Errorf("%s holds files but is no worktree of %s; move it away", dir, root)
}

// startOf returns the commit that a new tree begins at, and sees that the project has the tree's branch.
func (p Project) startOf(ctx context.Context, branch, start string) (string, error) {
	if branch == "" {
		return p.commitOf(ctx, start)
	}
	ref := "refs/heads/" + p.repo().CurrentName(ctx, branch)
	if tip, err := p.repo().Resolve(ctx, ref); err == nil {
		return tip, p.Keep(ctx, branch, tip)
	}
	commit, err := p.commitOf(ctx, start)
	if err != nil {
		return "", err
	}
	if err := p.keep(ctx, branch, commit, "create "+ref+" "+commit); err != nil {
		_, gone := p.repo().Resolve(ctx, commit)
		return "", cmp.Or(gone, err)
	}
	return commit, nil
}

// reopen gives the tree the operator's settings again, and puts it back on its branch.
func (p Project) reopen(ctx context.Context, t tree, branch, start string) error {
	if err := p.configure(ctx, t); err != nil || branch == "" {
		return err
	}
	if _, err := t.Resolve(ctx, "refs/heads/"+branch); err != nil {
		commit, err := p.startOf(ctx, branch, start)
		if err == nil {
			err = t.Git().Run(ctx, "update-ref", "refs/heads/"+branch, commit)
		}
		if err == nil {
			err = t.agree(commit)
		}
		if err != nil {
			return err
		}
	}
	return t.returnTo(ctx, branch)
}

func (t tree) agree(commit string) error { return disk.Write(t.path(agreedFile), []byte(commit)) }

func (t tree) returnTo(ctx context.Context, branch string) error {
	current, err := t.Branch(ctx)
	if err != nil || branch == "" || current == branch {
		return err
	}
	return t.Switch(ctx, branch)
}

// Commit commits what is uncommitted in the tree at dir, but for notWork, under the operator's settings whatever a worker has made of them.
func (p Project) Commit(ctx context.Context, dir, message string, notWork []string) error {
	t := treeAt(dir)
	if t.whole() {
		if err := p.configure(ctx, t); err != nil {
			return err
		}
	}
	_, err := t.CommitAll(ctx, message, notWork)
	return err
}

// Draft gives p a commit, on no branch, of what [Project.Commit] would commit. It changes no file, index or branch of the tree.
func (p Project) Draft(ctx context.Context, dir, message string, notWork []string) (string, error) {
	t := treeAt(dir)
	if !t.whole() {
		return "", errNoWorktree(dir, p.Dir)
	}
	if err := p.configure(ctx, t); err != nil {
		return "", err
	}
	b, err := mark(ctx, dir, notWork)
	if err != nil {
		return "", err
	}
	commit, err := t.CommitTree(ctx, b.Tree, b.Head, message)
	if err != nil {
		return "", err
	}
	return commit, p.takeObjects(ctx, t.Repo, commit)
}

// Uncommitted lists what is so in the tree at dir and inside its submodules, but for notWork.
func Uncommitted(ctx context.Context, dir string, notWork []string) ([]string, error) {
	t := treeAt(dir)
	files, err := t.DirtyFiles(ctx, notWork)
	if err != nil {
		return nil, err
	}
	names, err := t.Submodules(ctx)
	for _, name := range names {
		inner, err := Uncommitted(ctx, filepath.Join(dir, name), below(name, notWork))
		if err != nil {
			return nil, err
		}
		for _, file := range inner {
			files = append(files, name+"/"+file)
		}
	}
	return files, err
}

// A DirtyError is a worktree that was not removed because it has uncommitted work.
type DirtyError struct {
	Dir   string
	Files []string
}

func (e *DirtyError) Error() string {
	return fmt.Sprintf("%s has uncommitted work in %s; commit or delete it first", e.Dir, strings.Join(e.Files, ", "))
}

// RemoveClean is [Project.Remove], but refuses with a [*DirtyError] a tree that has uncommitted work beside notWork.
func (p Project) RemoveClean(ctx context.Context, dir string, notWork []string) error {
	if t := treeAt(dir); t.whole() || t.wholeLinked() {
		files, err := Uncommitted(ctx, dir, notWork)
		if err != nil {
			return err
		}
		if files != nil {
			return &DirtyError{Dir: dir, Files: files}
		}
	}
	return p.Remove(ctx, dir)
}

// Remove is [Project.Discard] for a writer's tree, and refuses a folder that holds anything else. The branch stays.
func (p Project) Remove(ctx context.Context, dir string) error {
	t := treeAt(dir)
	if t.foreign() {
		return errNoWorktree(t.Dir, p.Dir)
	}
	return p.Discard(ctx, t.Dir)
}
