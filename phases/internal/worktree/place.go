// Package worktree has the git side of shipping: the branches and worktrees of stages, throw-away checkouts, and diffs.
package worktree

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

// PlaceFor returns the branch and worktree that a task has under name.
func PlaceFor(st *store.Store, task, name string) shipping.Place {
	return shipping.Place{Branch: st.BranchPrefix(task) + name, Dir: filepath.Join(st.WorktreesDir(task), name)}
}

// Project returns the operator's checkout.
func Project(st *store.Store) git.Repo { return git.Repo{Dir: st.Root()} }

// Trunk returns the name of what a task builds on, and its commit now: the ref given,
// or else the one that its stages have used, or else what is checked out.
func Trunk(ctx context.Context, st *store.Store, h phases.History, given string) (name, commit string, err error) {
	repo, err := git.Open(ctx, st.Root())
	if err != nil {
		return "", "", err
	}
	for _, s := range slices.Backward(h) {
		if claim, ok := shipping.ClaimOf(s); ok && given == "" {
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
func Tip(ctx context.Context, repo git.Repo, r shipping.Record) string {
	if tip, err := repo.Resolve(ctx, "refs/heads/"+r.Branch); err == nil {
		return tip
	}
	return r.Head
}

// hasLanded reports whether a finished stage has reached trunk, by a merge, a rebase or a squash.
func hasLanded(ctx context.Context, repo git.Repo, trunk string, r shipping.Record) (bool, error) {
	tip := Tip(ctx, repo, r)
	base, err := repo.MergeBase(ctx, trunk, tip)
	if err != nil || base == "" {
		return false, err
	}
	// A stage that was rebased onto a later trunk starts there, and any other at its own base.
	if rebased, err := repo.IsAncestor(ctx, r.Base, base); err != nil {
		return false, err
	} else if !rebased {
		base = r.Base
	}
	return repo.Contains(ctx, trunk, base, tip)
}

// Heads returns the fewest commits that together hold the stages. Trunk stands in for those that have landed on it.
func Heads(ctx context.Context, repo git.Repo, trunk string, records []shipping.Record) ([]string, error) {
	var all []string
	for _, r := range records {
		landed, err := hasLanded(ctx, repo, trunk, r)
		if err != nil {
			return nil, err
		}
		head := trunk
		if !landed {
			head = Tip(ctx, repo, r)
		}
		if !slices.Contains(all, head) {
			all = append(all, head)
		}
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

// Open returns the worktree of a place, which it makes at start if there is none.
func Open(ctx context.Context, l *phases.Lead, place shipping.Place, start string) (git.Repo, error) {
	project := Project(l.Store)
	if branch, _ := project.Branch(ctx); branch == place.Branch {
		return git.Repo{}, run.Refuse(schemas.Blocked, "Your checkout is on %s, and okstra works only in a worktree of its own. Switch to another branch.", branch)
	}
	return project.AddWorktree(ctx, git.Worktree{Dir: place.Dir, Branch: place.Branch, Start: start, Copy: l.Config.Worktree.Copy})
}

// Combine merges heads on the branch of place, and returns the result. A conflict blocks the run.
func Combine(ctx context.Context, l *phases.Lead, place shipping.Place, what string, heads []string) (string, error) {
	tree, err := Open(ctx, l, place, heads[0])
	if err != nil {
		return "", err
	}
	commit, err := tree.Merge(ctx, "chore: merge "+what, heads...)
	if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
		return "", run.Refuse(schemas.Blocked, "Merging %s conflicts in %s. Nothing was merged. To settle it by hand, merge %s in %s and commit.",
			what, strings.Join(conflict.Files, ", "), strings.Join(heads[1:], " and then "), text.ShellQuote(place.Dir))
	}
	return commit, err
}

// NotWork returns the paths of a task's worktrees that are nobody's work: those copied in, and what setup left.
func NotWork(h phases.History, copied []string) []string {
	paths := slices.Clone(copied)
	for _, s := range h {
		if workspace, err := shipping.WorkspaceStep.Result(s); err == nil {
			paths = append(paths, workspace.SetupFiles...)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Places lists the worktrees that a task has on disk.
func Places(st *store.Store, task string) []shipping.Place {
	entries, _ := os.ReadDir(PlaceFor(st, task, "").Dir)
	var places []shipping.Place
	for _, entry := range entries {
		place := PlaceFor(st, task, entry.Name())
		if _, err := os.Stat(filepath.Join(place.Dir, ".git")); err == nil {
			places = append(places, place)
		}
	}
	return places
}
