package lead

import (
	"context"
	"os"
	"path/filepath"

	"okstra/internal/code/cite"
	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/internal/store/recorder"
	"okstra/internal/workspace"
	"okstra/phases/internal/audit"
)

var (
	snapshotStep = run.Step[workspace.Snapshot]{Key: "snapshot"}
	guardStep    = audit.GuardStep
	// ScratchStep marks a [Lead.ScratchDir] that has been made.
	ScratchStep = run.Step[bool]{Key: "scratch"}
)

// Workspace returns the maker of this run's trees.
func (l *Lead) Workspace() workspace.Project {
	if l.NoChecks != "" {
		return l.Store.Workspace()
	}
	return l.Store.Workspace(l.Config.Worktree.Copy...)
}

// Snapshot makes a snapshot of the operator's checkout the guarded tree: workers run in it,
// citations are checked against it, and it is audited after each batch.
func (l *Lead) Snapshot(ctx context.Context) (workspace.Snapshot, error) { return l.snapshot(ctx, nil) }

func (l *Lead) snapshot(ctx context.Context, others []projects.Project) (workspace.Snapshot, error) {
	dir, kept, err := l.Store.ReserveSnapshot(l.journal.Ref())
	if err != nil {
		return workspace.Snapshot{}, err
	}
	snapshot, err := snapshotStep.Result(l.State())
	taken := err == nil
	if snapshot.Dir = dir; !taken || !kept || !snapshot.Tree().Comparable(ctx) {
		before := snapshot.Baseline.Tree
		if snapshot, err = takeSnapshot(ctx, l, dir, others); err != nil {
			return snapshot, err
		}
		if err = recorder.Remember(l.journal, snapshotStep, snapshot); err == nil && taken && before != snapshot.Baseline.Tree {
			err = l.Notice("The snapshot or its commit was gone when the run resumed, and the checkout has changed since: later workers saw other code than earlier ones.")
		}
		if err != nil {
			return snapshot, err
		}
	}
	l.guard.Tree = snapshot.Tree()
	if folder := l.State().Folder; missing(filepath.Join(snapshot.Dir, folder)) {
		return snapshot, l.Notice("okstra was started in %s, of which git knows no file, so workers do not see it. Run `git init` there, or name it in worktree.copy.", folder)
	}
	return snapshot, nil
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return err != nil
}

// Guard makes the worktree at dir, as it is now, the guarded tree.
func (l *Lead) Guard(ctx context.Context, key, dir string) (err error) {
	step := guardStep
	if key != step.Key {
		step = step.For(key)
	}
	dir = l.Store.Here(dir)
	mark := func() (workspace.Tree, error) { return l.Workspace().Mark(ctx, dir) }
	resumed := step.Taken(l.State())
	if l.guard.Tree, err = Do(l, step, mark); err != nil || !resumed {
		return err
	}
	// A tree that had to be made again, or lies elsewhere now, is not held against the workers.
	if l.guard.Tree.Dir == dir && (missing(dir) || l.guard.Tree.Comparable(ctx)) {
		return nil
	}
	if l.guard.Tree, err = mark(); err != nil {
		return err
	}
	return recorder.Remember(l.journal, step, l.guard.Tree)
}

// Files returns the guarded tree, for checking citations and probes. Any worker's call to an MCP server may be cited in it.
func (l *Lead) Files() *cite.Tree {
	return cite.In(l.guard.Tree.Dir, l.State().Folder, l.journal.Scanner).After(l.change).Queried(l.State().ToolCalls(""))
}

// Reviewing makes what a unified diff removes citable. Call it before the workers start, and on every resume.
func (l *Lead) Reviewing(diff string) { l.change = cite.ChangeOf(diff) }

// ScratchDir is the path of a throw-away tree of this run.
func (l *Lead) ScratchDir(name string) string {
	return filepath.Join(l.Store.Trees(), "scratch", l.State().Owner+"-"+name)
}
