package host

import (
	"context"
	"slices"
	"strings"

	"okstra/app/follow"
	"okstra/internal/forge"
	"okstra/internal/git"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/run/next"
	"okstra/internal/workspace"
	"okstra/phases/fix"
	"okstra/phases/stages"
	"okstra/schemas"
)

// tidy ends the repairs of pull requests that have ended. If all were merged and nothing else is left of the task,
// it removes the worktrees and archives the task. Branches stay. It returns a sentence on what it has done or left.
func (f *follower) tidy(ctx context.Context, pulls []follow.Pull) []string {
	st := f.Engine.Store
	history, err := st.History(f.key)
	if err == nil {
		err = f.dropRepair(f.key)
	}
	for _, s := range history {
		if s.Led() && (s.Outcome != nil || fix.Passed(s) && !slices.ContainsFunc(s.Needs(), func(n run.Need) bool { return n.Blocking })) {
			select { // it is about to end, and may have made the push that was merged
			case <-st.Released(s.Ref):
			case <-ctx.Done():
			}
		}
		if s.Request.Repair != nil && s.Status == schemas.Running {
			_ = f.Cancel(ctx, s.Ref) // one that goes on keeps the task from being archived
		}
	}
	if err != nil || len(pulls) == 0 || slices.ContainsFunc(pulls, func(p follow.Pull) bool { return p.Life != forge.Merged }) {
		return nil
	}
	for len(history) > 1 && history[len(history)-1].Request.Repair != nil {
		history = history[:len(history)-1]
	}
	if task, _ := st.Task(f.key); isRunning(task) || next.Of(history, "").Kind != next.Done {
		return []string{say.F("The task has more to do, and stays as it is.")}
	}
	kept, err := f.removeMerged(ctx, pulls)
	if history, _ := st.History(f.key); err == nil && len(kept) == 0 {
		if branch := fix.Revised(ctx, st, history); !f.merged(ctx, "refs/heads/"+branch, pulls) {
			kept = []string{branch}
		}
	}
	if err == nil && len(kept) == 0 {
		err = st.Archive(f.key, true)
	}
	switch {
	case err != nil:
		return []string{say.F("The task could not be tidied away: %v", err)}
	case len(kept) > 0:
		return []string{say.F("The task stays, since there is work that was not merged in: %s", strings.Join(kept, ", "))}
	default:
		return []string{say.F("The task is archived and its worktrees are removed. Its branches stay.")}
	}
}

// removeMerged removes the worktrees that hold nothing but what was merged, and names the others.
func (f *follower) removeMerged(ctx context.Context, pulls []follow.Pull) (kept []string, _ error) {
	worktrees, err := f.worktrees(ctx, f.key)
	for _, w := range worktrees {
		if !f.spare(ctx, w, pulls) {
			kept = append(kept, w.Dir)
		} else if err := (workspace.Project{Dir: f.repoOf(ctx, w).Dir}).Remove(ctx, w.Dir); err != nil {
			return nil, err
		}
	}
	return kept, err
}

func (f *follower) spare(ctx context.Context, w stages.Worktree, pulls []follow.Pull) bool {
	head, err := git.Repo{Dir: w.Dir}.Head(ctx)
	return err == nil && !w.InUse && len(w.Uncommitted)+len(w.Kept) == 0 && (w.Unmerged == 0 || f.merged(ctx, head, pulls))
}

// merged reports whether one of the pull requests had all of ref, which holds for a squash too. A branch that is gone has nothing to lose.
func (f *follower) merged(ctx context.Context, ref string, pulls []follow.Pull) bool {
	repo := git.Repo{Dir: f.Engine.Store.Root()}
	commit, gone := repo.Resolve(ctx, ref)
	return gone != nil && strings.HasPrefix(ref, "refs/") || slices.ContainsFunc(pulls, func(p follow.Pull) bool {
		if _, unknown := repo.Resolve(ctx, p.Head); unknown != nil { // someone has added to it
			at, _ := forge.ParsePRAddress(p.URL)
			remotes, _ := repo.RemotesFor(ctx, "", p.Base)
			_ = repo.FetchObjects(ctx, remotes.Base, at.HeadRef()) // what git cannot show is kept
		}
		within, _ := repo.IsAncestor(ctx, commit, p.Head)
		return within
	})
}
