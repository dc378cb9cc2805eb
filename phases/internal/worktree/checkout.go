package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"okstra/phases/lead"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

// WithCheckout calls use with a throw-away checkout of commit. So checks see what was committed and nothing
// else, and what they leave behind reaches no branch. A run that will be resumed keeps the checkout.
func WithCheckout(ctx context.Context, l *lead.Lead, name, commit string, use func(git.Repo) error) error {
	checkout, err := Checkout(ctx, l, name, commit)
	if err != nil {
		return err
	}
	err = use(checkout)
	if refusal, _ := errors.AsType[run.Refusal](err); err != nil && refusal.Status != schemas.Blocked && len(l.State().Violations) == 0 {
		return err
	}
	if discarded := DiscardCheckout(ctx, l, name); err == nil {
		return discarded
	}
	return err
}

// Checkout makes the throw-away checkout called name, or finds it as it was left. The caller discards it.
func Checkout(ctx context.Context, l *lead.Lead, name, commit string) (git.Repo, error) {
	return Project(l.Store).AddSeparate(ctx, git.Worktree{Dir: CheckoutDir(l, name), Start: commit, Copy: l.Config.Worktree.Copy})
}

// DiscardCheckout removes the throw-away checkout called name.
func DiscardCheckout(ctx context.Context, l *lead.Lead, name string) error {
	return discardCheckout(ctx, Project(l.Store), CheckoutDir(l, name))
}

// CheckoutDir is where [WithCheckout] puts the checkout called name.
func CheckoutDir(l *lead.Lead, name string) string {
	return filepath.Join(checkouts(l.Store, l.State()), name)
}

// checkouts is the folder of a run's throw-away checkouts. Stored runs have it under this name.
func checkouts(st *store.Store, s run.State) string {
	return filepath.Join(st.Trees(), "benches", s.Owner)
}

func discardCheckout(ctx context.Context, project git.Repo, dir string) error {
	err := project.DiscardWorktree(ctx, dir)
	_ = os.Remove(filepath.Dir(dir)) // the run's folder of checkouts, once it is empty
	return err
}

// DiscardCheckouts removes the throw-away checkouts that a task's unfinished runs have kept.
func DiscardCheckouts(ctx context.Context, st *store.Store, h run.History) (err error) {
	for _, s := range h {
		left, _ := os.ReadDir(checkouts(st, s))
		for _, checkout := range left {
			err = errors.Join(err, discardCheckout(ctx, Project(st), filepath.Join(checkouts(st, s), checkout.Name())))
		}
	}
	return err
}
