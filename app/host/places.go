package host

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"slices"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/panes"
	"okstra/phases/stages"
	"okstra/schemas"
)

// Worktrees returns the folders of the worktrees of a run's task, that of the run first.
func (h *Host) Worktrees(ctx context.Context, ref run.Ref) ([]string, error) {
	state, err := h.Engine.Store.Load(ref)
	if err != nil {
		return nil, err
	}
	return h.worktreesOf(ctx, state)
}

func (h *Host) worktreesOf(ctx context.Context, s run.State) ([]string, error) {
	worktrees, err := stages.Worktrees(ctx, h.Engine.Store, s.Task, nil)
	var own struct{ Branch string }
	if s.Outcome != nil {
		_ = json.Unmarshal(s.Outcome.Body, &own) // not every type's body names a branch
	}
	var dirs []string
	for _, w := range worktrees {
		if w.Branch == own.Branch {
			dirs = slices.Insert(dirs, 0, w.Dir)
		} else {
			dirs = append(dirs, w.Dir)
		}
	}
	return dirs, err
}

// Locate returns where the operator can edit code that a run cites. That is never a snapshot, which must stay as it is.
func (h *Host) Locate(ctx context.Context, ref run.Ref, citation schemas.Citation) (path string, line int, err error) {
	state, err := h.Engine.Store.Load(ref)
	if err != nil {
		return "", 0, err
	}
	worktrees, err := h.worktreesOf(ctx, state)
	if err != nil {
		return "", 0, err
	}
	trees := slices.Insert(slices.Clone(worktrees), 0, h.Engine.Store.Root())
	if aboutAChange(state) {
		trees = slices.Concat(worktrees, []string{h.Engine.Store.Root()})
	}
	if project, inner := h.citedProject(state, citation.Path); project != "" {
		trees, citation.Path = slices.Concat(worktrees, []string{project}), inner
		if !aboutAChange(state) {
			trees = []string{project}
		}
	}
	return cite.Locate(trees, citation)
}

func aboutAChange(s run.State) bool {
	return s.Outcome != nil && s.Outcome.Diff != "" ||
		slices.ContainsFunc(s.Batches, func(b run.Batch) bool { return b.Step == schemas.StepExecute || b.Step == schemas.StepVerify })
}

// OpenPane runs a command of the operator's in a tmux or cmux pane and goes there. It is false outside both.
// The pane belongs to no run, so nothing closes it but the end of that command.
func (h *Host) OpenPane(ctx context.Context, title string, argv []string) (bool, error) {
	const name = "shell"
	cfg, _ := h.Engine.Config() // a broken config only costs the layout
	owner := rand.Text()[:12]
	backend, _, err := panes.Detect(ctx, panes.Options{Owner: owner, Layout: panes.Layout(cfg.Panes.Layout)})
	if err != nil || backend.Kind() == panes.Pty {
		return false, err
	}
	opened := backend.Open(ctx, []panes.Spec{{Name: name, Title: title, Argv: append(slices.Clip(argv), owner, name)}})[0]
	if opened.Err != nil {
		return false, opened.Err
	}
	return true, backend.Focus(ctx, opened.Pane)
}

func (h *Host) own() projects.Project {
	cfg, _ := h.Engine.Config() // one that cannot be read names no other project
	return projects.Project{Store: h.Engine.Store, Config: cfg}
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
