package handoff

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
)

// tidy removes the clean worktrees of a task whose stages are all pushed, and says so. Their commits stay on their branches.
func (h handoff) tidy(ctx context.Context) (string, error) {
	self := h.State()
	kept, err := lead.Do(h.Lead, tidyStep, func() (kept []string, err error) {
		history, err := h.Store.History(self.Task)
		if err != nil {
			return nil, err
		}
		inUse := slices.ContainsFunc(history, func(s run.State) bool { return s.Ref != self.Ref && (s.Parked != nil || h.Store.Live(s.Ref)) })
		own := projects.Project{Store: h.Store, Config: h.Config}
		if h.Store.Project() != "" {
			own.Store = h.Store.In("", "")
			if own.Config, err = config.Load(own.Store.Root()); err != nil {
				return nil, err
			}
		}
		worked, _ := own.Worked(ctx, history) // the trees of a project that is gone stay, for okstra worktrees to explain
		for _, project := range worked {
			trees, notWork := project.Store.Workspace(), worktree.NotWork(history, project.Config.Worktree.Copy)
			for _, place := range slices.DeleteFunc(worktree.Places(project.Store, self.Task), func(p ledger.Place) bool { return !ofStages(p) }) {
				_, err := trees.Bring(ctx, place.Dir, place.Branch)
				if inUse || err != nil || trees.RemoveClean(ctx, place.Dir, notWork) != nil {
					kept = append(kept, place.Dir)
				}
			}
		}
		if len(kept) == 0 && !inUse {
			_ = h.EndConversations(list.Where(history, func(s run.State) bool { return s.Finished })...) // what is left, okstra gc removes
		}
		return kept, ctx.Err()
	})
	if err != nil || len(kept) == 0 {
		return "The stages' worktrees are removed, and their branches stay.", err
	}
	return "The stages' clean worktrees are removed, and their branches stay.", h.Notice("These worktrees were kept, since they hold work or are in use: %s", strings.Join(kept, ", "))
}

// ofStages tells the worktree of a stage, or of stages merged, from that of a fix in the same task.
func ofStages(place ledger.Place) bool {
	name := filepath.Base(place.Dir)
	return name == ledger.All || strings.HasPrefix(name, "stage-") || strings.HasPrefix(name, "only-")
}
