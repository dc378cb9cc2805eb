package proof

import (
	"context"

	"okstra/phases/lead"

	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/runner"
)

// RunCross runs one change's tests on a tree that has another's code, as they would be run at the head.
func RunCross(ctx context.Context, l *lead.Lead, command string, tree runner.Tree) (gate.Check, error) {
	r := newProver(ctx, l, Change{})
	tree.Setup = r.Config.Worktree
	return r.runIn(ctx, tree, gate.Check{Kind: gate.Green, Command: command})
}
