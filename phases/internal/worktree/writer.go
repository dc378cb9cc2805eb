package worktree

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"okstra/internal/git"
	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/text"
	"okstra/internal/workspace"
	"okstra/phases/internal/audit"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/schemas"
)

// ErrLeftBranch means that a writer's tree is no longer on its branch, so that nothing was committed there.
var ErrLeftBranch = errors.New("the worktree is not on its branch")

// Open returns the tree of a place, which it makes at start if there is none. It is a repository of its own, and its
// branch is in the project too. What the operator has committed in either is in both, unless the run is reviewing the tree.
func Open(ctx context.Context, l *lead.Lead, place ledger.Place, start string) (git.Repo, error) {
	project, dir := Project(l.Store), l.Store.Here(place.Dir)
	if branch, _ := project.Branch(ctx); branch == project.CurrentName(ctx, place.Branch) {
		return git.Repo{}, run.Refuse(schemas.Blocked, "Your checkout is on %s, and okstra works only in a worktree of its own. Switch to another branch.", branch)
	}
	// What is on a detached HEAD is kept before the tree returns to its branch. Whatever else is wrong shows again below.
	strays, _ := l.Workspace().Bring(ctx, dir, place.Branch)
	if err := nameStrays(l, strays); err != nil {
		return git.Repo{}, err
	}
	tree, err := l.Workspace().Open(ctx, dir, place.Branch, start)
	if err != nil {
		return tree, err
	}
	if guarded, err := audit.GuardStep.Optional(l.State()); err != nil || (guarded != nil && l.Store.Here(guarded.Dir) == dir) {
		return tree, err
	}
	return tree, align(ctx, l, place)
}

// Writable returns what a worker needs to write and commit in a tree.
func Writable(ctx context.Context, l *lead.Lead, tree git.Repo) (*lead.WritableTree, error) {
	return &lead.WritableTree{Dir: tree.Dir, GitDirs: workspace.WriteDirs(tree.Dir), Env: Project(l.Store).IdentityEnv(ctx)}, ctx.Err()
}

// Commit commits what a writer left in the tree of a place, but for notWork, and returns the branch's commit after [Bring].
// The messages of all that came after the commit since are made fit to publish. It is safe to call again.
func Commit(ctx context.Context, l *lead.Lead, place ledger.Place, since, message string, notWork []string) (string, error) {
	project, tree := Project(l.Store), git.Repo{Dir: l.Store.Here(place.Dir)}
	if _, err := os.Lstat(filepath.Join(tree.Dir, ".git")); err != nil {
		return "", Lost(place)
	}
	branch, err := tree.Branch(ctx)
	if err != nil {
		return "", err
	}
	if branch != place.Branch && branch != project.CurrentName(ctx, place.Branch) {
		strays, _ := l.Workspace().Bring(ctx, tree.Dir, place.Branch) // the tree stays, so what is not kept now is kept later
		if err := nameStrays(l, strays); err != nil {
			return "", err
		}
		return "", ErrLeftBranch
	}
	fit := Fit(ctx, l)
	if err := l.Workspace().Commit(ctx, tree.Dir, fit(message), notWork); err != nil {
		return "", err
	}
	if err := Bring(ctx, l, place); err != nil {
		return "", err
	}
	head, err := tree.Head(ctx)
	if err != nil {
		return "", err
	}
	reworded, err := project.Reword(ctx, project.CurrentName(ctx, place.Branch), since, head, fit)
	if err != nil || reworded == head {
		return head, err
	}
	if err := tree.Uncommit(ctx, reworded); err != nil { // it has the same files
		return "", err
	}
	return reworded, Bring(ctx, l, place)
}

// Fit returns what makes a commit's message fit to publish, and signs it off if the operator does.
func Fit(ctx context.Context, l *lead.Lead) func(message string) string {
	signOff := Project(l.Store).SignOff(ctx)
	return func(message string) string { return git.WithTrailer(report.CommitMessage(l.Public(message)), signOff) }
}

// Lost returns the refusal of a run whose tree went away between a writer's work and [Commit].
func Lost(place ledger.Place) error {
	return run.Refuse(schemas.Blocked, "The worktree of %s was deleted, or stayed with the project that this is a copy of, before its work was committed. "+
		"That work is not here; the branch has all earlier work. A new run does it again.", place.Branch)
}

// Bring puts the commits of a place's tree on its branch in the project. Those that are on no branch of the task
// are kept and named in a notice, and so are those that lack the signature which the operator's git asks for.
func Bring(ctx context.Context, l *lead.Lead, place ledger.Place) error {
	if err := align(ctx, l, place); err != nil {
		return err
	}
	project := Project(l.Store)
	branch := project.CurrentName(ctx, place.Branch)
	unsigned, err := project.Unsigned(ctx, branch)
	if err != nil || unsigned == nil {
		return err
	}
	return l.Notice("Your git signs commits, but %s has %s, such as %s: signing failed, or needed a prompt. To sign, check the branch out, "+
		"run `git rebase --force-rebase --gpg-sign BASE`, and verify it again.", branch, text.Count(len(unsigned), "unsigned commit"), ledger.Short(unsigned[0]))
}

func align(ctx context.Context, l *lead.Lead, place ledger.Place) error {
	strays, err := l.Workspace().Align(ctx, l.Store.Here(place.Dir), place.Branch)
	if err := nameStrays(l, strays); err != nil {
		return err
	}
	return blocking(err)
}

func nameStrays(l *lead.Lead, strays []workspace.Stray) error {
	for _, stray := range strays {
		if err := l.Notice("A commit was made outside the task's branch: %s.", stray); err != nil {
			return err
		}
	}
	return nil
}

// blocking makes a refusal of what only the operator can settle.
func blocking(err error) error {
	if apart, ok := errors.AsType[*workspace.ApartError](err); ok {
		return run.Refuse(schemas.Blocked, "A branch and its worktree differ: %v.", apart)
	}
	return err
}

// Follow puts what the operator has committed by hand in a task's trees on its branches. Call it before reading those.
// It changes nothing in the trees.
func Follow(ctx context.Context, st *store.Store, task string) error {
	for _, place := range Places(st, task) {
		if _, err := st.Workspace().Bring(ctx, place.Dir, place.Branch); err != nil {
			return blocking(err)
		}
	}
	return nil
}

// Remove deletes the tree of a place, with whatever is uncommitted there. Its commits are kept, and its branch stays.
func Remove(ctx context.Context, st *store.Store, place ledger.Place) error {
	project, dir := st.Workspace(), st.Here(place.Dir)
	_, err := project.Bring(ctx, dir, place.Branch)
	if _, apart := errors.AsType[*workspace.ApartError](err); err != nil && !apart {
		return fmt.Errorf("%s was not removed, since its commits could not be kept: %w", dir, err)
	}
	return project.Remove(ctx, dir)
}

// Combine merges heads on the branch of place, and returns the result. A conflict blocks the run.
func Combine(ctx context.Context, l *lead.Lead, place ledger.Place, what string, heads []string) (string, error) {
	tree, err := Open(ctx, l, place, heads[0])
	if err != nil {
		return "", err
	}
	commit, err := tree.Merge(ctx, "chore: merge "+what, heads...)
	if conflict, ok := errors.AsType[*git.ConflictError](err); ok {
		return "", run.Refuse(schemas.Blocked, "Merging %s conflicts in %s. Nothing was merged. To settle it by hand, merge %s in %s and commit.",
			what, strings.Join(conflict.Files, ", "), strings.Join(heads[1:], " and then "), text.ShellQuote(tree.Dir))
	} else if err != nil {
		return "", err
	}
	return commit, Bring(ctx, l, place)
}

// Taken reports whether a place's branch or tree exists.
func Taken(ctx context.Context, st *store.Store, place ledger.Place) bool {
	project := Project(st)
	_, noBranch := project.Resolve(ctx, "refs/heads/"+project.CurrentName(ctx, place.Branch))
	_, noTree := os.Lstat(filepath.Join(place.Dir, ".git"))
	return noBranch == nil || noTree == nil
}
