package store

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/fsnotify/fsnotify"

	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/schemas"
)

// Shippable reports whether the task's work has passed, and only the operator's word to ship it is missing.
func (t Task) Shippable() bool {
	step := t.Next()
	return slices.ContainsFunc(t.Current(), run.Summary.AsksToShip) ||
		step.Kind == next.Start && (step.Type == "release-handoff" || step.Type == "ship" && step.Run.Status == schemas.Completed)
}

// verdict returns the run that has passed a shippable task's work, and is zero for any other task.
func (t Task) verdict() run.Summary {
	for _, r := range slices.Backward(t.Runs) {
		if r.Tips != nil && t.Shippable() {
			return r
		}
	}
	return run.Summary{}
}

// holders returns the repositories in which a task's branches can be committed to. A worktree has refs of its own.
func (s *Store) holders(key string) []git.Repo {
	repos := []git.Repo{{Dir: s.Root()}}
	for _, name := range subfolders(s.WorktreesDir(key)) {
		repos = append(repos, git.Repo{Dir: filepath.Join(s.WorktreesDir(key), name)})
	}
	return repos
}

// moved is [Task.Moved]. While nothing has, it only reads a few files. A branch that is gone may have landed, so it does not count.
func (s *Store) moved(t Task) string {
	ctx, verdict := context.Background(), t.verdict()
	for _, branch := range slices.Sorted(maps.Keys(verdict.Tips)) {
		passed := verdict.Tips[branch]
		for _, repo := range s.holders(t.Key) {
			isWorktree := repo.Dir != s.Root()
			if held, _ := repo.Branch(ctx); isWorktree && held != branch {
				continue
			}
			tip, gone := repo.Resolve(ctx, "refs/heads/"+repo.CurrentName(ctx, branch))
			if gone != nil || slices.Contains(passed, tip) {
				continue
			}
			if lags, _ := repo.IsAncestor(ctx, tip, passed[0]); lags && isWorktree {
				continue
			}
			again := "okstra recheck " + t.Key
			if verdict.Type == "ship" {
				again = "okstra ship --task " + t.Key
			}
			return say.F("Branch %s has moved since it passed. To have it checked: %s", branch, again)
		}
	}
	return ""
}

// watchBranches has watcher report commits to the branches of shippable tasks. Where it cannot, they show when the task is next read.
func (s *Store) watchBranches(watcher *fsnotify.Watcher, tasks []Task) {
	for _, t := range tasks {
		for branch := range t.verdict().Tips {
			for _, repo := range s.holders(t.Key) {
				_ = watcher.Add(filepath.Dir(filepath.Join(git.DirsOf(repo.Dir).Common, "refs", "heads", branch)))
			}
		}
	}
}

// lookAtBranches returns tasks with [Task.Moved] as it is now.
func (s *Store) lookAtBranches(tasks []Task) []Task {
	tasks = slices.Clone(tasks)
	for i := range tasks {
		tasks[i].Moved = s.moved(tasks[i])
	}
	return tasks
}
