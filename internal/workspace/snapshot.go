package workspace

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"okstra/internal/git"
	"okstra/internal/secret"
	"okstra/internal/sys/disk"
)

// A Snapshot is the operator's checkout as it was at one moment. Its HEAD is the checkout's commit, and the uncommitted work shows as staged.
type Snapshot struct {
	Dir      string   `json:"dir"`
	Commit   string   `json:"commit"` // "" with no commit
	Dirty    bool     `json:"dirty"`  // it holds uncommitted work
	Baseline Baseline `json:"baseline"`
	// LeftOut are the untracked files that it lacks because they hold secrets.
	LeftOut []string `json:"-"`
}

// Tree returns the snapshot as a marked tree.
func (s Snapshot) Tree() Tree { return Tree{Dir: s.Dir, Baseline: s.Baseline} }

// readyFile is written last, and holds the snapshot's recipe.
const readyFile = "okstra-ready"

// Snapshot makes dir a snapshot of the checkout. It reuses an earlier snapshot there, and replaces anything else.
func (p Project) Snapshot(ctx context.Context, dir string) (Snapshot, error) {
	if err := refuseOverlap(p.Dir, dir); err != nil {
		return Snapshot{}, err
	}
	snapshot, err := take(ctx, disk.Resolved(p.Dir), disk.Resolved(dir), p.Copy)
	if err == nil {
		err = p.copyIgnored(ctx, dir)
	}
	if err != nil {
		return Snapshot{}, fmt.Errorf("take a snapshot of %s: %w", p.Dir, err)
	}
	snapshot.Dir = dir
	return snapshot, nil
}

func take(ctx context.Context, root, dir string, copied []string) (snapshot Snapshot, err error) {
	src, err := inspect(ctx, root)
	if err != nil {
		return snapshot, err
	}
	build := func(reused bool) error {
		t := treeAt(dir)
		return t.build(src, func() (err error) {
			snapshot, err = t.fill(ctx, root, src, copied, reused)
			return err
		})
	}
	if t := treeAt(dir); t.Dir == dir && !t.linked() && t.reopen(ctx, root, src) {
		if err := build(true); err == nil || ctx.Err() != nil {
			return snapshot, err
		}
	}
	if err = disk.RemoveAll(dir); err == nil {
		err = build(false)
	}
	return snapshot, err
}

// reopen reports whether the tree is a whole snapshot that can be refreshed, and then marks it as in the making.
func (t tree) reopen(ctx context.Context, root string, src source) bool {
	if disk.Text(t.path(readyFile)) != src.recipe() {
		return false
	}
	if packs, _ := os.ReadDir(filepath.Join(t.gitDir, "objects", "pack")); len(packs) > 0 { // of huge files, which dropUnused cannot take apart
		return false
	}
	had, _ := t.Submodules(ctx) // these fail only when ctx has ended, and so will the refresh
	has, _ := treeAt(root).Submodules(ctx)
	return slices.Equal(had, has) && os.Remove(t.path(readyFile)) == nil
}

func (t tree) fill(ctx context.Context, root string, src source, copied []string, reused bool) (Snapshot, error) {
	var work git.Status
	var group errgroup.Group
	group.Go(func() (err error) {
		work, err = t.uncommitted(ctx, root, src, copied)
		return err
	})
	group.Go(func() error { return t.hold(ctx, cmp.Or(src.commit, git.EmptyTree), reused) })
	if err := group.Wait(); err != nil {
		return Snapshot{}, err
	}
	leftOut := secretFiles(root, work)
	work.Entries = slices.DeleteFunc(work.Entries, func(e git.Entry) bool { return e.Untracked && slices.Contains(leftOut, e.Path) })
	if err := overlay(ctx, root, t.Dir, work); err != nil {
		return Snapshot{}, err
	}
	if err := t.Pinned().Stage(ctx, work); err != nil {
		return Snapshot{}, err
	}
	snapshot := Snapshot{Commit: src.commit, Dirty: src.isRepo && len(work.Entries) > 0, LeftOut: leftOut}
	var err error
	if snapshot.Baseline, err = t.record(ctx, git.Status{Head: src.commit, Branch: unbornBranch(src)}, copied); err != nil {
		return Snapshot{}, err
	}
	if reused {
		t.dropUnused(ctx, cmp.Or(src.commit, git.EmptyTree), snapshot.Baseline.Tree)
	}
	snapshot.Baseline.Nested, err = eachNested(ctx, root, work, func(name string) (Baseline, error) {
		inner, err := take(ctx, filepath.Join(root, name), filepath.Join(t.Dir, name), below(name, copied))
		snapshot.Dirty = snapshot.Dirty || inner.Dirty
		for _, file := range inner.LeftOut {
			snapshot.LeftOut = append(snapshot.LeftOut, name+"/"+file)
		}
		return inner.Baseline, err
	})
	if err != nil {
		return Snapshot{}, err
	}
	return snapshot, os.WriteFile(filepath.Join(t.gitDir, readyFile), []byte(src.recipe()), 0o644)
}

func secretFiles(root string, work git.Status) []string {
	return secret.Files(root, work.Paths(func(e git.Entry) bool { return e.Untracked && !e.Repo }))
}

// NotWork returns patterns for what is untracked in the checkout and no part of its work: the paths of p.Copy, and the files that hold secrets.
func (p Project) NotWork(ctx context.Context) (patterns, secrets []string, err error) {
	work, err := p.repo().Git().Status(ctx, p.Copy)
	patterns, secrets = slices.Clone(p.Copy), secretFiles(p.Dir, work)
	for _, name := range secrets {
		patterns = append(patterns, strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name))
	}
	return patterns, secrets, err
}

// uncommitted lists what root has beyond its commit. With no repository, that is every file that no .gitignore names.
func (t tree) uncommitted(ctx context.Context, root string, src source, copied []string) (git.Status, error) {
	g := git.Repo{Dir: root}.Git().Offline()
	if !src.isRepo {
		g = g.With("GIT_DIR="+t.gitDir, "GIT_WORK_TREE="+root).UsingIndex(filepath.Join(t.gitDir, "no-index"))
	}
	work, err := g.Status(ctx, copied)
	// Where okstra's state lies inside the project, a snapshot must not take in itself or those beside it.
	work.Entries = slices.DeleteFunc(work.Entries, func(e git.Entry) bool {
		name := filepath.Join(root, e.Path)
		return disk.Within(name, t.Dir) || (e.Repo && disk.Exists(filepath.Join(name, ".git", readyFile)))
	})
	return work, cmp.Or(err, git.RefuseHuge(root, work))
}

// worthDropping is how many bytes of its own objects a snapshot has before it spends a process on finding the unused ones.
const worthDropping = 1 << 20

// dropUnused deletes a snapshot's own objects that its tree does not need: earlier versions of uncommitted files.
// Unlike `git prune`, it walks no history. What it fails to delete only takes room.
func (t tree) dropUnused(ctx context.Context, commit, kept string) {
	own, size := map[string]string{}, int64(0)
	loose, _ := fs.Glob(os.DirFS(t.path("objects")), "??/*")
	for _, name := range loose {
		if info, err := os.Lstat(t.path("objects/" + name)); err == nil {
			own[strings.Replace(name, "/", "", 1)] = t.path("objects/" + name)
			size += max(info.Size(), blockSize)
		}
	}
	if size < worthDropping {
		return
	}
	// Each line of the difference names the object that the tree has in place of the commit's.
	difference, err := t.Pinned().Output(ctx, "diff-tree", "-r", "-t", "--raw", "--no-renames", "--no-abbrev", commit, kept, "--")
	if err != nil {
		return
	}
	delete(own, kept)
	for line := range strings.Lines(difference) {
		for field := range strings.FieldsSeq(line) {
			delete(own, field)
		}
	}
	for _, file := range own {
		_ = os.Remove(file)
	}
}

// blockSize is the room that the smallest file takes.
const blockSize = 4096
