package host

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/dispatch"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/stages"
	"okstra/schemas"
)

// Archive hides a task from lists, or shows it again. It still opens, and a new run of it shows it again too.
func (h *Host) Archive(task string, archived bool) error {
	if err := h.Engine.Store.Archive(task, archived); err != nil || !archived {
		return err
	}
	return errors.Join(h.StopFollowing(task), h.requeue(task, ""))
}

// Rename gives a task another key, and returns that in full. Its branches and worktrees keep their names.
func (h *Host) Rename(task, name string) (string, error) {
	if _, err := h.idleRuns(task); err != nil {
		return "", err
	}
	key, err := h.Engine.Store.Rename(task, name)
	if key == "" {
		return "", err
	}
	return key, errors.Join(err, h.requeue(task, key))
}

// Reclaim closes the panes that a task's runs have left open, and counts them. Live are the runs whose own leads do that.
// With dryRun it only counts.
func (h *Host) Reclaim(ctx context.Context, runs []run.State, dryRun bool) (closed int, live []store.HeldError, err error) {
	for _, s := range runs {
		if !slices.ContainsFunc(s.Dispatches, func(d run.Dispatch) bool { return d.Pane != nil }) {
			continue
		}
		var count int
		if dryRun {
			_, count, err = h.Engine.Left(ctx, s.Ref)
		} else {
			count, err = h.Engine.Reclaim(ctx, s.Ref)
		}
		if held, ok := errors.AsType[store.HeldError](err); ok {
			live = append(live, held)
		} else if err != nil {
			return closed, live, Failure{err}
		}
		closed += count
	}
	return closed, live, nil
}

// Losses names what [Host.Delete] would remove, one line each, or says why it would refuse.
func (h *Host) Losses(ctx context.Context, task string) ([]string, error) {
	runs, err := h.idleRuns(task)
	if err != nil {
		return nil, err
	}
	st := h.Engine.Store
	stored, _ := st.Task(task) // a task that cannot be read can still be deleted
	losses := []string{say.F("the brief and %s, with all reports and logs, in %s", text.Count(len(stored.Runs), "run"), st.Rel(st.TaskDir(task)))}
	described, unknown := h.worktrees(ctx, task)
	worked, lost := h.own().Worked(ctx, runs)
	for _, folder := range worktreeFolders(task, worked, lost) {
		for _, dir := range subfolders(folder) {
			loss := say.F("the worktree %s", dir)
			if i := slices.IndexFunc(described, func(w stages.Worktree) bool { return w.Dir == dir }); unknown != nil || i < 0 {
				loss = say.F("the worktree %s, which could not be examined and may hold work", dir)
			} else if files := described[i].Uncommitted; len(files) > 0 {
				loss = say.F("the worktree %s, with uncommitted work in %s", dir, text.Head(strings.Join(files, ", "), 200))
			}
			losses = append(losses, loss)
		}
	}
	for _, p := range worked {
		commits, err := commitLosses(ctx, p.Store, task)
		if err != nil {
			return nil, err
		}
		losses = append(losses, commits...)
	}
	return losses, nil
}

// commitLosses names the branches and kept commits that a task has in one project.
func commitLosses(ctx context.Context, st *store.Store, task string) (losses []string, err error) {
	repo, where := git.Repo{Dir: st.Root()}, ""
	if st.Project() != "" {
		where = say.F(" in project %s", st.Project())
	}
	branches, err := branchesOf(ctx, st, task)
	for _, branch := range branches {
		alone, err := repo.CommitsOnlyUnder(ctx, "refs/heads/"+branch, st.BranchPrefix(task))
		if err != nil {
			return nil, Failure{err}
		}
		loss := say.F("the branch %s%s", branch, where)
		if alone > 0 {
			loss = say.F("%s, with %s neither merged nor pushed", loss, text.Count(alone, "commit"))
		}
		losses = append(losses, loss)
	}
	if kept, _ := st.Workspace().OnlyKept(ctx, st.BranchPrefix(task)); kept > 0 { // a project that is no repository keeps none
		losses = append(losses, say.F("%s on no branch, kept under %s%s", text.Count(kept, "commit"), workspace.KeptRefs(st.BranchPrefix(task)), where))
	}
	return losses, err
}

// Delete removes all that [Host.Losses] names, for good. It touches no remote.
func (h *Host) Delete(ctx context.Context, task string) error {
	runs, err := h.idleRuns(task)
	if err != nil {
		return err
	}
	if err := h.requeue(task, ""); err != nil {
		return err
	}
	_, _ = h.worktrees(ctx, task) // this keeps the commits of their submodules; Losses has said if it cannot
	worked, lost := h.own().Worked(ctx, runs)
	branches := make([][]string, len(worked))
	for i, p := range worked {
		if branches[i], err = branchesOf(ctx, p.Store, task); err != nil {
			return err
		}
	}
	if _, _, err := h.Reclaim(ctx, runs, false); err != nil {
		return err
	}
	// The task's own folder goes last: until then, a delete that failed can be given again.
	trees := worktreeFolders(task, worked, lost)
	for _, dir := range h.throwAways() {
		if slices.ContainsFunc(runs, func(s run.State) bool { return owns(s, dir) }) {
			trees = append(trees, dir)
		}
	}
	for _, dir := range trees {
		if err := h.Engine.Store.Workspace().Discard(ctx, dir); err != nil {
			return Failure{err}
		}
	}
	for i, p := range worked {
		repo := git.Repo{Dir: p.Store.Root()}
		for _, branch := range branches[i] {
			if err := repo.DeleteBranch(ctx, branch); err != nil {
				return Failure{err}
			}
		}
		if err := p.Store.Workspace().DropKept(ctx, p.Store.BranchPrefix(task)); err != nil {
			return Failure{err}
		}
	}
	return h.Engine.Store.Delete(task)
}

// idleRuns returns the runs of a task that can be read, unless a lead or a worker of one is still at work.
func (h *Host) idleRuns(task string) ([]run.State, error) {
	st := h.Engine.Store
	stored, _ := st.Task(task) // the store looks for live runs again, readable or not
	var runs []run.State
	for _, r := range stored.Runs {
		s, err := st.Load(r.Ref)
		switch {
		case st.Live(r.Ref):
			return nil, run.Refuse(schemas.Blocked, "run %s is live, so nothing was changed; try again when it has ended", r.Ref)
		case err != nil:
		case h.hasWorkers(s):
			return nil, run.Refuse(schemas.Blocked, "workers of run %s are still at work, so nothing was changed; `okstra resume %s` takes them over", r.Ref, task)
		default:
			runs = append(runs, s)
		}
	}
	return runs, nil
}

// hasWorkers reports whether a worker of a run with no lead has outlived that.
func (h *Host) hasWorkers(s run.State) bool {
	return slices.ContainsFunc(s.Dispatches, func(d run.Dispatch) bool {
		job := dispatch.Job{Name: d.Name, Home: filepath.Join(h.Engine.Store.Dir(s.Ref).Workers(), d.Name)}
		return d.Running() && dispatch.Probe(job) == dispatch.Running
	})
}

// branchesOf lists a task's own branches, unless the operator's checkout is on one.
func branchesOf(ctx context.Context, st *store.Store, task string) ([]string, error) {
	repo, err := git.Open(ctx, st.Root())
	if err != nil {
		return nil, nil // a project that is no repository has none
	}
	branches, err := repo.BranchesUnder(ctx, st.BranchPrefix(task))
	if err != nil {
		return nil, Failure{err}
	}
	if current, _ := repo.Branch(ctx); slices.Contains(branches, current) {
		return nil, run.Refuse(schemas.Blocked, "your checkout is on %s, a branch of task %s, so nothing was changed; switch to another first", current, task)
	}
	return branches, nil
}

func (h *Host) worktrees(ctx context.Context, task string) ([]stages.Worktree, error) {
	cfg, err := h.Engine.Config()
	if err != nil {
		return nil, err
	}
	return stages.Worktrees(ctx, h.Engine.Store, task, cfg.Worktree.Copy)
}

// subfolders returns the paths of the folders in dir. One that is not there has none.
func subfolders(dir string) []string {
	entries, _ := os.ReadDir(dir)
	var paths []string
	for _, entry := range entries {
		if entry.IsDir() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
