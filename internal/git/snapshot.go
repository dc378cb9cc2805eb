package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sync/errgroup"
)

// A Snapshot is the operator's checkout as it was at one moment, uncommitted work included.
//
// It is a repository of its own that borrows the checkout's objects, not a linked worktree. So making one writes
// nothing in the operator's .git and takes no lock there, and git commands in it reach no branch, stash or remote
// of the operator's. Its HEAD is the checkout's commit, and the uncommitted work shows as staged.
type Snapshot struct {
	Dir      string   `json:"dir"`
	Commit   string   `json:"commit"` // "" with no commit
	Dirty    bool     `json:"dirty"`  // it holds uncommitted work
	Baseline Baseline `json:"baseline"`
}

const (
	// readyFile is written last. A snapshot without it was interrupted.
	readyFile = "okstra-ready"
	// maxUntracked is the most bytes of untracked files that a snapshot takes in.
	maxUntracked = 2 << 30
)

// TakeSnapshot makes dir a snapshot of the checkout at root. It reuses an earlier snapshot there, and replaces anything else.
func TakeSnapshot(ctx context.Context, root, dir string, copyIgnored []string) (Snapshot, error) {
	if err := refuseOverlap(root, dir); err != nil {
		return Snapshot{}, err
	}
	snapshot, err := take(ctx, resolved(root), resolved(dir), copyIgnored)
	if err == nil {
		err = copyIgnoredPaths(ctx, root, dir, copyIgnored)
	}
	if err != nil {
		return Snapshot{}, fmt.Errorf("take a snapshot of %s: %w", root, err)
	}
	snapshot.Dir = dir
	return snapshot, nil
}

func take(ctx context.Context, root, dir string, copied []string) (Snapshot, error) {
	src, err := inspect(ctx, root)
	if err != nil {
		return Snapshot{}, err
	}
	t := standalone(dir)
	if t.reopen(ctx, root, src) {
		if snapshot, err := t.fill(ctx, root, src, copied, true); err == nil || ctx.Err() != nil {
			return snapshot, err
		}
	}
	if err := removeTree(dir); err != nil {
		return Snapshot{}, err
	}
	return t.fill(ctx, root, src, copied, false)
}

// reopen reports whether the tree is a whole snapshot that can be refreshed, and then marks it as in the making.
func (t tree) reopen(ctx context.Context, root string, src source) bool {
	ready := filepath.Join(t.gitDir, readyFile)
	if recipe, err := os.ReadFile(ready); err != nil || string(recipe) != src.recipe() {
		return false
	}
	if packs, _ := os.ReadDir(filepath.Join(t.gitDir, "objects", "pack")); len(packs) > 0 { // of huge files, which dropUnused cannot take apart
		return false
	}
	had, _ := submodules(ctx, t.dir) // these fail only when ctx has ended, and so will the refresh
	has, _ := submodules(ctx, root)
	return slices.Equal(had, has) && os.Remove(ready) == nil
}

func (t tree) fill(ctx context.Context, root string, src source, copied []string, reused bool) (Snapshot, error) {
	if err := src.write(t.gitDir); err != nil {
		return Snapshot{}, err
	}
	var work status
	var group errgroup.Group
	group.Go(func() (err error) {
		work, err = t.uncommitted(ctx, root, src, copied)
		return err
	})
	group.Go(func() error { return t.checkOut(ctx, cmp.Or(src.commit, emptyTree), reused) })
	if err := group.Wait(); err != nil {
		return Snapshot{}, err
	}
	if err := overlay(ctx, root, t.dir, work); err != nil {
		return Snapshot{}, err
	}
	if err := t.stage(ctx, work); err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Commit: src.commit, Dirty: src.isRepo && len(work.entries) > 0}
	var err error
	if snapshot.Baseline, err = t.record(ctx, status{head: src.commit, branch: unbornBranch(src)}, copied); err != nil {
		return Snapshot{}, err
	}
	if reused {
		t.dropUnused(ctx, cmp.Or(src.commit, emptyTree), snapshot.Baseline.Tree)
	}
	snapshot.Baseline.Nested, err = eachNested(ctx, root, work, func(name string) (Baseline, error) {
		inner, err := take(ctx, filepath.Join(root, name), filepath.Join(t.dir, name), below(name, copied))
		snapshot.Dirty = snapshot.Dirty || inner.Dirty
		return inner.Baseline, err
	})
	if err != nil {
		return Snapshot{}, err
	}
	return snapshot, os.WriteFile(filepath.Join(t.gitDir, readyFile), []byte(src.recipe()), 0o644)
}

// uncommitted lists what root has beyond its commit. With no repository, that is every file that no .gitignore names.
func (t tree) uncommitted(ctx context.Context, root string, src source, copied []string) (status, error) {
	g := runner{dir: root}.offline()
	if !src.isRepo {
		g = g.with("GIT_DIR="+t.gitDir, "GIT_WORK_TREE="+root).usingIndex(filepath.Join(t.gitDir, "no-index"))
	}
	work, err := g.status(ctx, copied)
	// Where okstra's state lies inside the project, a snapshot must not take in itself or those beside it.
	work.entries = slices.DeleteFunc(work.entries, func(e entry) bool {
		name := filepath.Join(root, e.path)
		_, err := os.Stat(filepath.Join(name, ".git", readyFile))
		return within(name, t.dir) || (e.repo && err == nil)
	})
	if err != nil {
		return work, err
	}
	return work, refuseHuge(root, work)
}

// refuseHuge keeps a run from copying a data set or, when started in the wrong place, a whole home folder.
func refuseHuge(root string, work status) error {
	var size int64
	for _, e := range work.entries {
		if !e.untracked {
			continue
		}
		if info, err := os.Lstat(filepath.Join(root, e.path)); err == nil {
			size += info.Size()
		}
		if size > maxUntracked {
			return fmt.Errorf("the files that git does not track, such as %s, pass the limit of %d GB; "+
				"name what to leave out in a .gitignore, or start okstra in the project's own folder", e.path, maxUntracked>>30)
		}
	}
	return nil
}

// checkOut makes the tree hold exactly the files of treeish, but for okstra's own.
func (t tree) checkOut(ctx context.Context, treeish string, reused bool) error {
	if err := t.run(ctx, "read-tree", "--reset", "-u", treeish); err != nil {
		return err
	}
	if reused {
		if err := t.run(ctx, "clean", "-ffdxq"); err != nil {
			return err
		}
	}
	own := filepath.Join(t.dir, ownDir)
	if _, err := os.Lstat(own); err != nil {
		return nil
	}
	tracked, err := t.records(ctx, "ls-files", "-z", "--", ownDir)
	if err == nil && tracked != nil {
		err = t.readingPaths(tracked).run(ctx, "update-index", "--skip-worktree", "-z", "--stdin")
	}
	return errors.Join(err, os.RemoveAll(own))
}

// Clone makes dir a disposable, writable tree with the content that the snapshot was taken with.
func Clone(ctx context.Context, from Snapshot, root, dir string, copyIgnored []string) error {
	if err := errors.Join(refuseOverlap(root, dir), refuseOverlap(from.Dir, dir)); err != nil {
		return err
	}
	if err := clone(ctx, from.Dir, resolved(dir), from.Baseline); err != nil {
		return fmt.Errorf("clone the snapshot %s: %w", from.Dir, err)
	}
	return copyIgnoredPaths(ctx, root, dir, copyIgnored)
}

func clone(ctx context.Context, from, dir string, b Baseline) error {
	src, err := inspect(ctx, from)
	if err != nil {
		return err
	}
	src.commit = b.Head
	t := standalone(dir)
	if err := removeTree(dir); err != nil {
		return err
	}
	if err := src.write(t.gitDir); err != nil {
		return err
	}
	if err := t.checkOut(ctx, b.Tree, false); err != nil {
		return err
	}
	for name, inner := range b.Nested {
		if err := clone(ctx, filepath.Join(from, name), filepath.Join(dir, name), inner); err != nil {
			return err
		}
	}
	return nil
}

// Discard removes a snapshot or a clone. One that is already gone is no error.
func Discard(_ context.Context, root, dir string) error {
	if err := refuseOverlap(root, dir); err != nil {
		return err
	}
	return removeTree(dir)
}

// refuseOverlap guards the calls that empty dir.
func refuseOverlap(root, dir string) error {
	if relative, err := filepath.Rel(resolved(dir), resolved(root)); dir == "" || err != nil || filepath.IsLocal(relative) {
		return fmt.Errorf("%q cannot be used for a copy, because it holds %s; choose a folder apart from it", dir, root)
	}
	return nil
}
