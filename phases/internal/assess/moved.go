package assess

import (
	"context"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/schemas"
)

// Present returns where the work base..head is now: at the end of its branch, while that is there.
// It begins later if the branch has been put on a newer trunk, or has taken one in.
func Present(ctx context.Context, repo git.Repo, trunk, branch, base, head string) (nowBase, nowHead string, err error) {
	tip, gone := repo.Resolve(ctx, "refs/heads/"+repo.CurrentName(ctx, branch))
	if gone != nil || tip == head {
		return base, head, ctx.Err()
	}
	nowBase, err = Begins(ctx, repo, trunk, branch, base, tip)
	return nowBase, tip, err
}

// Begins returns where the work at tip begins, which was at base when it was verified.
func Begins(ctx context.Context, repo git.Repo, trunk, branch, base, tip string) (string, error) {
	fork, _ := repo.ForkPoint(ctx, trunk, tip) // a trunk that is gone has moved no base
	onBase, _ := repo.BuildsOn(ctx, tip, base)
	if fork == "" || fork == tip {
		if onBase {
			return base, nil
		}
		return "", run.Refuse(schemas.Blocked, "Branch %s no longer holds the commit that was verified, and shares none with %s.", branch, trunk)
	}
	if older, _ := repo.IsAncestor(ctx, fork, base); older && onBase {
		return base, nil
	}
	if later, _ := repo.BuildsOn(ctx, fork, base); later {
		return fork, nil
	}
	// The work lies on other work, as a later stage does, and on a newer trunk. Neither is its own.
	both, _, _ := repo.TrialMerge(ctx, base, fork)
	if both == "" {
		return fork, ctx.Err()
	}
	if commit, _ := repo.WithFilesOf(ctx, fork, tip, both); commit != "" && commit != tip {
		return commit, nil
	}
	if onBase {
		return both, nil
	}
	return fork, nil
}

// OnlyRebased reports whether base..tip is the change wasBase..reviewed on another base and nothing else, as after a clean
// rebase or merge. Its review then stands.
func OnlyRebased(ctx context.Context, repo git.Repo, wasBase, reviewed, base, tip string) bool {
	if base == wasBase {
		return false
	}
	replayed, _ := repo.Replay(ctx, wasBase, reviewed, base)
	tree, err := repo.TreeOf(ctx, tip)
	return err == nil && tree == replayed
}
