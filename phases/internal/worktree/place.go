// Package worktree says where a task's branches and trees are, and turns what happens to them into notices and refusals.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"okstra/internal/git"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/schemas"
)

// PlaceFor returns the branch and worktree that a task has under name.
func PlaceFor(st *store.Store, task, name string) ledger.Place {
	return ledger.Place{Branch: st.BranchPrefix(task) + name, Dir: filepath.Join(st.WorktreesDir(task), name)}
}

// Project returns the operator's checkout.
func Project(st *store.Store) git.Repo { return git.Repo{Dir: st.Root()} }

// Trunk returns the name of what a task builds on, and its commit now: the ref given,
// or else the one that its stages have used, or else what is checked out.
func Trunk(ctx context.Context, st *store.Store, h run.History, given string) (name, commit string, err error) {
	repo, err := git.Open(ctx, st.Root())
	if err != nil {
		return "", "", err
	}
	for _, s := range slices.Backward(h) {
		if claim, ok := ledger.ClaimOf(s); ok && given == "" && claim.Project == st.Project() {
			if commit, err := repo.Resolve(ctx, claim.Trunk); err == nil {
				return claim.Trunk, commit, nil
			}
		}
	}
	if name = given; name == "" || name == "HEAD" {
		if name, err = repo.Branch(ctx); err != nil {
			return "", "", err
		}
	}
	if commit, err = repo.Resolve(ctx, cmp.Or(name, "HEAD")); err != nil {
		return "", "", fmt.Errorf("cannot build on %s: %w", cmp.Or(name, "HEAD"), err)
	}
	return cmp.Or(name, commit), commit, nil
}

// Tip returns where a finished stage is now: at the end of its branch, which the operator
// may have added to or rebased, or at its recorded head once that branch is gone.
func Tip(ctx context.Context, repo git.Repo, r ledger.Record) string {
	if tip, err := repo.Resolve(ctx, "refs/heads/"+repo.CurrentName(ctx, r.Branch)); err == nil {
		return tip
	}
	return r.Head
}

// HasLanded reports whether a finished stage has reached trunk, by a merge, a rebase or a squash.
func HasLanded(ctx context.Context, repo git.Repo, trunk string, r ledger.Record) (bool, error) {
	tip, err := repo.Resolve(ctx, Tip(ctx, repo, r))
	if errors.Is(err, git.ErrUnknownRef) {
		return true, nil // squashed, deleted and collected: what is left of the stage is on trunk
	}
	base, err := repo.MergeBase(ctx, trunk, tip)
	if err != nil || base == "" {
		return false, err
	}
	// A stage that was rebased onto a later trunk starts there, and any other at its own base.
	if rebased, gone := repo.BuildsOn(ctx, base, r.Base); gone == nil && !rebased {
		base = r.Base
	}
	return repo.Contains(ctx, trunk, base, tip)
}

// Heads returns the fewest commits that together hold the stages. Trunk stands in for those that have landed on it.
func Heads(ctx context.Context, repo git.Repo, trunk string, records []ledger.Record) ([]string, error) {
	var all []string
	for _, r := range records {
		landed, err := HasLanded(ctx, repo, trunk, r)
		if err != nil {
			return nil, err
		}
		head := trunk
		if !landed {
			head = Tip(ctx, repo, r)
		}
		all = list.Add(all, head)
	}
	var err error
	heads := slices.DeleteFunc(slices.Clone(all), func(head string) bool {
		return slices.ContainsFunc(all, func(other string) bool {
			within, failure := repo.IsAncestor(ctx, head, other)
			err = cmp.Or(err, failure)
			return within && other != head
		})
	})
	return heads, err
}

// KeepBase keeps git from collecting the base of a branch's work, where that is a merge which no branch has.
func KeepBase(ctx context.Context, l *lead.Lead, branch, base, head string) error {
	if held, err := Project(l.Store).IsAncestor(ctx, base, head); held || err != nil {
		return err
	}
	return l.Workspace().Keep(ctx, branch, base)
}

// NotWork returns the paths of a task's worktrees that are nobody's work: those copied in, and what setup left.
func NotWork(h run.History, copied []string) []string {
	paths := slices.Clone(copied)
	for _, s := range h {
		if workspace, err := ledger.WorkspaceStep.Result(s); err == nil {
			paths = append(paths, workspace.SetupFiles...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Places lists the worktrees that a task has on disk.
func Places(st *store.Store, task string) []ledger.Place {
	entries, _ := os.ReadDir(PlaceFor(st, task, "").Dir)
	var places []ledger.Place
	for _, entry := range entries {
		place := PlaceFor(st, task, entry.Name())
		if _, err := os.Stat(filepath.Join(place.Dir, ".git")); err == nil {
			places = append(places, place)
		}
	}
	return places
}

// Release has a task's worktree let go of branch, so that take can check it out elsewhere. If take fails, the worktree gets it back.
func Release(ctx context.Context, st *store.Store, task, branch string, take func() error) error {
	for _, place := range Places(st, task) {
		holder := git.Repo{Dir: place.Dir}
		if held, _ := holder.Branch(ctx); held != branch {
			continue
		}
		if err := holder.Detach(ctx); err != nil {
			return err
		}
		if err := take(); err != nil {
			return errors.Join(err, holder.Switch(ctx, branch))
		}
		return nil
	}
	return take()
}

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
	return st.Benches(s.Owner)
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
