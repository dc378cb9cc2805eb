package lead

import (
	"context"
	"fmt"
	"path/filepath"

	"okstra/internal/store/projects"
	"okstra/internal/workspace"
)

// SnapshotProjects is [Lead.Snapshot] with the config's other projects in it, each in the folder @name.
func (l *Lead) SnapshotProjects(ctx context.Context) (workspace.Snapshot, error) {
	others, missing := projects.Project{Store: l.Store, Config: l.Config}.Others(ctx)
	for _, why := range missing {
		if err := l.Notice("Workers do not see one of the config's projects: %v.", why); err != nil {
			return workspace.Snapshot{}, err
		}
	}
	return l.snapshot(ctx, others)
}

// takeSnapshot nests the other projects as submodules are, so that they are cited and audited with the rest.
func takeSnapshot(ctx context.Context, l *Lead, dir string, others []projects.Project) (workspace.Snapshot, error) {
	snapshot, err := l.Workspace().Snapshot(ctx, dir)
	if err != nil {
		return snapshot, err
	}
	for _, other := range others {
		folder := projects.Folder(other.Store.Project())
		if !missing(filepath.Join(dir, folder)) {
			return snapshot, fmt.Errorf("this project has a %s of its own, where project %s would be shown; give that another name under `projects`", folder, other.Store.Project())
		}
		inner, err := other.Store.Workspace(other.Config.Worktree.Copy...).Snapshot(ctx, filepath.Join(dir, folder))
		if err != nil {
			return snapshot, err
		}
		for _, file := range inner.LeftOut {
			snapshot.LeftOut = append(snapshot.LeftOut, folder+"/"+file)
		}
		if snapshot.Baseline.Nested == nil {
			snapshot.Baseline.Nested = map[string]workspace.Baseline{}
		}
		snapshot.Baseline.Nested[folder], snapshot.Dirty = inner.Baseline, snapshot.Dirty || inner.Dirty
	}
	return snapshot, l.NoticeLeftOut(snapshot.LeftOut)
}
