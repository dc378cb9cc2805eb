package host

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/services"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/stages"
	"okstra/schemas"
)

// A Tree is a copy of the project that okstra keeps on disk.
type Tree struct {
	Kind  TreeKind `json:"kind"`
	Dir   string   `json:"dir"`
	Task  string   `json:"task,omitempty"`
	Bytes int64    `json:"bytes"`
	// Kept says why the tree is not to be removed, and is empty for one that can go, or has gone.
	Kept string `json:"kept,omitempty"`
}

// TreeKind says what a tree is for.
type TreeKind string

// The kinds of tree.
const (
	Snapshot  TreeKind = "snapshot"
	ThrowAway TreeKind = "throw-away"
	Worktree  TreeKind = "worktree"
	Caches    TreeKind = "caches"
	Services  TreeKind = "services"
	Checkout  TreeKind = "checkout"
	SetUps    TreeKind = "set-ups"
	Results   TreeKind = "results"
)

const neededByRun = "its run is live, or can be resumed"

// Collect lists the project's trees, and with remove set removes those that nothing needs. No branch is deleted.
func (h *Host) Collect(ctx context.Context, remove bool) ([]Tree, error) {
	trees := []Tree{}
	var faults []error
	visit := func(t Tree, discard func() error) {
		if t.Bytes = size(t.Dir); remove && t.Kept == "" && ctx.Err() == nil {
			if err := discard(); err != nil {
				t.Kept, faults = "it could not be removed", append(faults, err)
			}
		}
		trees = append(trees, t)
	}
	st := h.Engine.Store
	faults = append(faults, st.EachSnapshot(func(dir string, owner run.Ref, needed bool) {
		t := Tree{Kind: Snapshot, Dir: dir, Task: owner.Task}
		if needed {
			t.Kept = neededByRun
		}
		visit(t, func() error { return st.Workspace().Discard(ctx, dir) })
	}))

	// The folders are listed before the runs are read, so that each folder's run is among those.
	throwAways, tasks := h.throwAways(), st.Tasks()
	if len(throwAways) > 0 {
		runs, whole := h.allRuns(tasks)
		for _, dir := range throwAways {
			t := throwAway(dir, tasks, runs, whole)
			if t.Task == "" && st.Checking() {
				t.Kept = neededByRun
			}
			visit(t, func() error { return st.Workspace().Discard(ctx, dir) })
		}
	}
	for _, task := range tasks {
		worktrees, err := h.worktrees(ctx, task.Key)
		faults = append(faults, err)
		for _, w := range worktrees {
			visit(Tree{Kind: Worktree, Dir: w.Dir, Task: task.Key, Kept: h.whyKept(ctx, task.Key, w)}, func() error {
				return workspace.Project{Dir: h.repoOf(ctx, w).Dir}.Remove(ctx, w.Dir)
			})
		}
	}
	for _, in := range services.Instances(st.Services()) {
		t := Tree{Kind: Services, Dir: in.Dir, Task: in.Task}
		if in.Wanted() && (in.Task == "" || st.Exists(in.Task)) {
			if t.Kept = "a command uses them"; in.Worktree != "" {
				t.Kept = "`okstra container down` removes them"
			}
		}
		visit(t, in.End)
	}
	visitPool(st.Pool(), visit)
	if caches := (Tree{Kind: Caches, Dir: st.Caches()}); disk.Exists(caches.Dir) {
		// A worktree's venv may lead there.
		if slices.ContainsFunc(trees, func(t Tree) bool { return t.Kept != "" }) || slices.ContainsFunc(tasks, isRunning) || st.Checking() {
			caches.Kept = "a run or a tree that is kept may use them"
		}
		visit(caches, func() error { return disk.RemoveAll(caches.Dir) })
	}
	if err := errors.Join(append(faults, ctx.Err())...); err != nil {
		return trees, Failure{err}
	}
	return trees, nil
}

// visitPool holds the lock of each part while it is visited. A run that finds one gone makes it again.
func visitPool(pool workspace.Pool, visit func(Tree, func() error)) {
	kept := map[bool]string{false: "a command is using it"}
	for _, n := range pool.Numbers() {
		pool.WithCheckout(n, func(idle bool, remove func() error) {
			visit(Tree{Kind: Checkout, Dir: pool.Checkout(n), Kept: kept[idle]}, remove)
		})
	}
	if disk.Exists(pool.SetUps()) {
		pool.WithSetUps(func(idle bool, remove func() error) {
			visit(Tree{Kind: SetUps, Dir: pool.SetUps(), Kept: kept[idle]}, remove)
		})
	}
	if disk.Exists(pool.Results()) {
		visit(Tree{Kind: Results, Dir: pool.Results()}, pool.Forget)
	}
}

func isRunning(task store.Task) bool {
	return slices.ContainsFunc(task.Runs, func(r run.Summary) bool { return r.Status == schemas.Running })
}

// allRuns returns the runs of tasks. Whole is false if any could not be read.
func (h *Host) allRuns(tasks []store.Task) (runs []run.State, whole bool) {
	whole = true
	for _, task := range tasks {
		history, err := h.Engine.Store.History(task.Key)
		runs, whole = slices.Concat(runs, history, h.Engine.Store.Asks(task.Key)), whole && err == nil
	}
	return runs, whole
}

func throwAway(dir string, tasks []store.Task, runs []run.State, whole bool) Tree {
	t := Tree{Kind: ThrowAway, Dir: dir}
	i := slices.IndexFunc(runs, func(s run.State) bool { return owns(s, dir) })
	if i < 0 {
		if !whole {
			t.Kept = "it may belong to a run that cannot be read"
		}
		return t
	}
	s := runs[i]
	resumable := slices.ContainsFunc(tasks, func(task store.Task) bool { return task.Next().Resumable() && task.Next().Run.Ref == s.Ref })
	if t.Task = s.Task; s.Status == schemas.Running || resumable {
		t.Kept = neededByRun
	}
	return t
}

// whyKept is empty for a clean worktree whose commits are merged or pushed, of a task that is done or archived.
func (h *Host) whyKept(ctx context.Context, key string, w stages.Worktree) string {
	task, err := h.Engine.Store.Task(key)
	switch {
	case err != nil:
		return text.Line(err.Error())
	case w.InUse, isRunning(task), task.Next().Resumable():
		return neededByRun
	case len(w.Uncommitted) > 0:
		return w.Work()
	}
	if w.Unmerged > 0 && !h.isPushed(ctx, w) {
		return w.Work()
	}
	if task.Next().Kind != next.Done && !task.Archived {
		return "its task is neither done nor archived"
	}
	return ""
}

// isPushed is false also where git cannot tell.
func (h *Host) isPushed(ctx context.Context, w stages.Worktree) bool {
	head, err := git.Repo{Dir: w.Dir}.Head(ctx)
	if err != nil {
		return false
	}
	pushed, _ := h.repoOf(ctx, w).IsPushed(ctx, head)
	return pushed
}

// throwAways lists the folders of the checkouts that runs make for their own use. Each is named after its run's owner.
func (h *Host) throwAways() []string {
	trees := h.Engine.Store.Trees()
	return slices.Concat(subfolders(filepath.Join(trees, "scratch")), subfolders(filepath.Join(trees, "benches")))
}

func owns(s run.State, dir string) bool {
	return s.Owner != "" && strings.HasPrefix(filepath.Base(dir), s.Owner)
}

func size(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
				bytes += info.Size()
			}
		}
		return nil // what cannot be read is not counted
	})
	return bytes
}
