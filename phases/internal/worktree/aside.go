package worktree

import (
	"context"
	"fmt"
	"strings"

	"okstra/internal/store"
)

// asideName starts the name of a branch for passed work that cannot go on its own branch yet.
const asideName = "revision"

// PutAside puts commit on such a branch, and returns that. One that has other work than commit's, or than replaced, is left alone.
func PutAside(ctx context.Context, st *store.Store, task, commit, replaced string) (string, error) {
	project, first := Project(st), st.BranchPrefix(task)+asideName
	for n, branch := 2, first; ctx.Err() == nil; n, branch = n+1, fmt.Sprintf("%s-%d", first, n) {
		tip, absent := project.Resolve(ctx, "refs/heads/"+branch)
		if tip == commit {
			return branch, nil
		}
		within, _ := project.IsAncestor(ctx, tip, commit) // what git cannot show is other work
		if absent != nil || (within || tip == replaced) && project.HolderOf(ctx, branch) == "" {
			if err := st.Workspace().Keep(ctx, branch, commit); err != nil {
				return "", err
			}
			return branch, project.MoveBranch(ctx, branch, commit)
		}
	}
	return "", ctx.Err()
}

// DropAside deletes those branches whose work has reached its own, which is at commit. One that cannot be deleted does no harm.
func DropAside(ctx context.Context, st *store.Store, task, commit string) {
	project, prefix := Project(st), st.BranchPrefix(task)
	branches, _ := project.BranchesUnder(ctx, prefix)
	for _, branch := range branches {
		if strings.HasPrefix(branch, prefix+asideName) {
			if reached, _ := project.IsAncestor(ctx, "refs/heads/"+branch, commit); reached {
				_ = project.DeleteBranch(ctx, branch)
			}
		}
	}
}
