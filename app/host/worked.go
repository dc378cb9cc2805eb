package host

import (
	"context"
	"strings"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/phases/stages"
)

func (h *Host) own() projects.Project {
	cfg, _ := h.Engine.Config() // one that cannot be read names no other project
	return projects.Project{Store: h.Engine.Store, Config: cfg}
}

// worked returns the projects that a task's runs have worked in, its own first.
func (h *Host) worked(ctx context.Context, runs []run.State) ([]projects.Project, []projects.Lost) {
	return h.own().Worked(ctx, runs)
}

func worktreeFolders(task string, worked []projects.Project, lost []projects.Lost) (folders []string) {
	for _, p := range worked {
		folders = append(folders, p.Store.WorktreesDir(task))
	}
	for _, p := range lost {
		folders = append(folders, p.Worktrees)
	}
	return folders
}

// repoOf returns the repository that has a worktree's branch.
func (h *Host) repoOf(ctx context.Context, w stages.Worktree) git.Repo {
	p, _ := h.own().Enter(ctx, w.Project) // it was found when the worktree was listed
	return git.Repo{Dir: p.Store.Root()}
}

// citedProject returns the checkout of the other project that a run's citation lies in, if any, and the path from there.
func (h *Host) citedProject(s run.State, path string) (root, inner string) {
	for name, root := range h.own().Config.Projects {
		if inner, ok := strings.CutPrefix(path, projects.Folder(name)+"/"); ok || name == s.Project {
			return root, inner
		}
	}
	return "", path
}
