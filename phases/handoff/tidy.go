package handoff

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/shipping"
	"okstra/phases/internal/worktree"
)

// tidy removes the clean worktrees of a task whose stages are all pushed, and says so. Their commits stay on their branches.
func (h handoff) tidy(ctx context.Context) (string, error) {
	self := h.State()
	kept, err := phases.Do(h.Lead, tidyStep, func() (kept []string, err error) {
		history, err := h.Store.History(self.Task)
		if err != nil {
			return nil, err
		}
		inUse := slices.ContainsFunc(history, func(s run.State) bool { return s.Ref != self.Ref && h.Store.Live(s.Ref) })
		repo := worktree.Project(h.Store)
		for _, place := range slices.DeleteFunc(worktree.Places(h.Store, self.Task), func(p shipping.Place) bool { return !ofStages(p) }) {
			_, err := repo.Bring(ctx, place.Dir, place.Branch)
			if inUse || err != nil || repo.RemoveWorktree(ctx, place.Dir, worktree.NotWork(history, h.Config.Worktree.Copy)) != nil {
				kept = append(kept, place.Dir)
			}
		}
		return kept, ctx.Err()
	})
	if err != nil || len(kept) == 0 {
		return "The stages' worktrees are removed, and their branches stay.", err
	}
	return "The stages' clean worktrees are removed, and their branches stay.", h.Notice("These worktrees were kept, since they hold work or are in use: %s", strings.Join(kept, ", "))
}

// ofStages tells the worktree of a stage, or of stages merged, from that of a fix in the same task.
func ofStages(place shipping.Place) bool {
	name := filepath.Base(place.Dir)
	return name == shipping.All || strings.HasPrefix(name, "stage-") || strings.HasPrefix(name, "only-")
}
