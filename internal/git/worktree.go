package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"
)

// unfinished is the reason with which a worktree stays locked until it is whole.
const unfinished = "okstra is making this worktree"

// A Worktree describes a tree to add.
type Worktree struct {
	Dir    string
	Branch string // "" for a detached one. A branch that exists is taken as it is.
	Start  string // the commit at which a new branch or a detached worktree starts
	Copy   []string
}

// AddWorktree adds a linked worktree and copies the ignored paths into it. One that is already
// there is returned with its work, wherever its HEAD has gone since; a half-made one is made again.
func (r Repo) AddWorktree(ctx context.Context, w Worktree) (Repo, error) {
	if err := refuseOverlap(r.Dir, w.Dir); err != nil {
		return Repo{}, err
	}
	added := Repo{Dir: resolved(w.Dir)}
	unlock, err := r.lockWorktrees(ctx)
	if err != nil {
		return Repo{}, err
	}
	defer unlock()
	if added.isWhole() {
		return added, added.returnTo(ctx, w.Branch)
	}
	if err := r.forget(ctx, added.Dir); err != nil {
		return Repo{}, err
	}
	if err := r.add(ctx, added.Dir, w); err != nil {
		return Repo{}, err
	}
	if err := r.lendFiles(ctx, openTree(added.Dir).gitDir); err != nil {
		return Repo{}, err
	}
	if err := r.fill(ctx, added.Dir, w.Copy); err != nil {
		return Repo{}, err
	}
	return added, r.git().run(ctx, "worktree", "unlock", added.Dir)
}

// fill gives a new tree its files: those of its HEAD, of its submodules, and the ignored ones that are to be copied.
func (r Repo) fill(ctx context.Context, dir string, copyIgnored []string) error {
	if err := (runner{dir: dir}).run(ctx, "read-tree", "--reset", "-u", "HEAD"); err != nil {
		return err
	}
	return errors.Join(fillSubmodules(ctx, r.Dir, dir), copyIgnoredPaths(ctx, r.Dir, dir, copyIgnored))
}

func (r Repo) add(ctx context.Context, dir string, w Worktree) error {
	add := []string{"worktree", "add", "--quiet", "--no-checkout", "--lock", "--reason", unfinished}
	if _, err := r.Resolve(ctx, "refs/heads/"+w.Branch); err == nil {
		return r.git().run(ctx, append(add, "--", dir, w.Branch)...)
	}
	start, err := r.Resolve(ctx, w.Start)
	if err != nil {
		return err
	}
	if w.Branch == "" {
		return r.git().run(ctx, append(add, "--detach", dir, start)...)
	}
	return r.git().run(ctx, append(add, "-b", w.Branch, dir, start)...)
}

// isWhole reports whether the worktree exists and was not interrupted in the making.
func (r Repo) isWhole() bool {
	gitDir := openTree(r.Dir).gitDir
	_, err := os.Stat(filepath.Join(gitDir, "HEAD"))
	return err == nil && !isUnfinished(gitDir)
}

func isUnfinished(gitDir string) bool {
	reason, _ := os.ReadFile(filepath.Join(gitDir, "locked"))
	return strings.TrimSpace(string(reason)) == unfinished
}

func (r Repo) returnTo(ctx context.Context, branch string) error {
	current, err := r.Branch(ctx)
	if err != nil || branch == "" || current == branch {
		return err
	}
	return r.Switch(ctx, branch)
}

// forget drops a worktree that is half made, or whose folder has gone. Unlike `git worktree prune`, it leaves the operator's alone.
func (r Repo) forget(ctx context.Context, dir string) error {
	if isUnfinished(openTree(dir).gitDir) {
		if err := removeTree(dir); err != nil {
			return err
		}
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		return errNoWorktree(dir, r.Dir)
	}
	_ = os.Remove(dir)                                                    // empty or absent
	_ = r.git().run(ctx, "worktree", "remove", "--force", "--force", dir) // fails when git never knew of it
	return ctx.Err()
}

// fillSubmodules checks out, from local objects, each submodule that root has checked out.
func fillSubmodules(ctx context.Context, root, dir string) error {
	names, err := submodules(ctx, root)
	for _, name := range names {
		from, to := filepath.Join(root, name), filepath.Join(dir, name)
		commit, unknown := runner{dir: dir}.line(ctx, "rev-parse", "--verify", "--quiet", "HEAD:"+name)
		if unknown == nil {
			_, unknown = Repo{Dir: from}.Resolve(ctx, commit)
		}
		if unknown == nil && isBelow(dir, name) { // otherwise it stays empty, for worktree.setup to fetch
			err = errors.Join(err, clone(ctx, from, to, Baseline{Head: commit, Tree: commit}), separateAt(to).noteGiven(commit), fillSubmodules(ctx, from, to))
		}
	}
	return err
}

// A DirtyError is a worktree that was not removed because it has uncommitted work.
type DirtyError struct {
	Dir   string
	Files []string
}

func (e *DirtyError) Error() string {
	return fmt.Sprintf("%s has uncommitted work in %s; commit or delete it first", e.Dir, strings.Join(e.Files, ", "))
}

// RemoveWorktree removes a worktree but not its branch, or refuses with a [*DirtyError]. One that is already gone is no error.
func (r Repo) RemoveWorktree(ctx context.Context, dir string, copyIgnored []string) error {
	if worktree := (Repo{Dir: dir}); worktree.isWhole() {
		files, err := worktree.DirtyWithSubmodules(ctx, copyIgnored)
		if err != nil {
			return err
		}
		if files != nil {
			return &DirtyError{Dir: dir, Files: files}
		}
	}
	return r.DiscardWorktree(ctx, dir)
}

// DirtyWithSubmodules is [Repo.DirtyFiles] together with those inside submodules.
func (r Repo) DirtyWithSubmodules(ctx context.Context, copied []string) ([]string, error) {
	files, err := r.DirtyFiles(ctx, copied)
	if err != nil {
		return nil, err
	}
	names, err := submodules(ctx, r.Dir)
	for _, name := range names {
		inner, err := Repo{Dir: filepath.Join(r.Dir, name)}.DirtyWithSubmodules(ctx, below(name, copied))
		if err != nil {
			return nil, err
		}
		for _, file := range inner {
			files = append(files, name+"/"+file)
		}
	}
	return files, err
}

// DiscardWorktree removes a throw-away worktree, whatever is in it.
func (r Repo) DiscardWorktree(ctx context.Context, dir string) error {
	if err := refuseOverlap(r.Dir, dir); err != nil {
		return err
	}
	s := separateAt(resolved(dir))
	if s.whole() || s.halfMade() {
		return s.remove()
	}
	unlock, err := r.lockWorktrees(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if s.linked() && s.isWhole() {
		if err := removeTree(s.Dir); err != nil { // git cannot remove read-only folders
			return err
		}
	}
	return r.forget(ctx, s.Dir)
}

// lockWorktrees takes turns with other okstra processes: git fails when it meets a worktree that another git is adding.
// The lock is on the repository's folder, so it leaves no file there.
func (r Repo) lockWorktrees(ctx context.Context) (unlock func(), err error) {
	dirs, err := r.GitDirs(ctx)
	if err != nil {
		return nil, err
	}
	lock := flock.New(dirs[len(dirs)-1], flock.SetFlag(os.O_RDONLY))
	_ = lock.Lock() // a file system without locks still serves one process
	return func() { _ = lock.Close() }, nil
}
