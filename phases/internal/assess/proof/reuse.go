package proof

import (
	"context"
	"os"
	"slices"

	"okstra/phases/lead"

	"okstra/internal/git"
	"okstra/internal/toolchain"
	"okstra/phases/internal/worktree"
)

// keptBase names the checkout that [TryBase] leaves set up for the first run of new tests.
const keptBase = "base-kept"

// keepsBase reports whether new tests can be added to the base after its setup. That is known only of the
// installs that okstra proposes: the operator's own command may build the tests, and would miss the new ones.
func (r prover) keepsBase(ctx context.Context) bool {
	setup := r.Config.Worktree.Setup
	return r.KeepBase && len(r.Tests) > 0 && setup != "" && setup == toolchain.Recognise(ctx, r.Store.Root()).Setup
}

// withinKept is like within, and leaves the checkout there.
func (r prover) withinKept(ctx context.Context, c checkout, use func(*tree) error) error {
	_, absent := os.Stat(worktree.CheckoutDir(r.Lead, keptBase))
	repo, err := worktree.Checkout(ctx, r.Lead, keptBase, c.commit)
	if err != nil {
		return err
	}
	return use(&tree{prover: r, checkout: c, dir: repo.Dir, name: r.nameOf(c), fresh: absent != nil})
}

// withinBase uses up the kept base for c if it is still as it was committed, and else makes a checkout.
func (r prover) withinBase(ctx context.Context, c checkout, use func(*tree) error) error {
	kept := git.Repo{Dir: worktree.CheckoutDir(r.Lead, keptBase)}
	if _, absent := os.Stat(kept.Dir); absent != nil || slices.ContainsFunc(c.fromHead, isManifest) || !r.keepsBase(ctx) || !r.untouched(ctx, kept) {
		return r.within(ctx, c, use)
	}
	if err := use(&tree{prover: r, checkout: c, dir: kept.Dir, name: r.nameOf(c), installed: true}); err != nil {
		return err
	}
	return DropBase(ctx, r.Lead)
}

func (r prover) untouched(ctx context.Context, base git.Repo) bool {
	head, err := base.Head(ctx)
	if err != nil || head != r.Base {
		return false
	}
	dirty, err := base.DirtyFiles(ctx, r.Config.Worktree.Copy)
	return err == nil && len(dirty) == 0
}

// DropBase removes the checkout that was kept for [Change.KeepBase], if it is still there.
func DropBase(ctx context.Context, l *lead.Lead) error {
	if _, err := os.Stat(worktree.CheckoutDir(l, keptBase)); os.IsNotExist(err) {
		return nil
	}
	return worktree.DiscardCheckout(ctx, l, keptBase)
}
