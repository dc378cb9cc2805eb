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
	return l.Workspace().Open(ctx, CheckoutDir(l, name), "", commit)
}

// DiscardCheckout removes the throw-away checkout called name.
func DiscardCheckout(ctx context.Context, l *lead.Lead, name string) error {
	err := l.Workspace().Discard(ctx, CheckoutDir(l, name))
	_ = os.Remove(checkouts(l.Store, l.State())) // once it is empty
	return err
}

// CheckoutDir is where [WithCheckout] puts the checkout called name.
func CheckoutDir(l *lead.Lead, name string) string {
	return filepath.Join(checkouts(l.Store, l.State()), name)
}

// checkouts is the folder of a run's throw-away checkouts. Stored runs have it under this name.
func checkouts(st *store.Store, s run.State) string {
	return filepath.Join(st.Trees(), "benches", s.Owner)
}

// DiscardCheckouts removes the throw-away checkouts that a task's unfinished runs have kept.
func DiscardCheckouts(ctx context.Context, st *store.Store, h run.History) (err error) {
	for _, s := range h {
		if s.Owner != "" {
			err = errors.Join(err, st.Workspace().Discard(ctx, checkouts(st, s)))
		}
	}
	return err
}
