package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// A ConflictError is a merge that git cannot finish by itself.
type ConflictError struct {
	Commit string
	Files  []string
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("merging %.12s conflicts in %s; nothing was changed, so settle the conflict on one of the branches and try again",
		e.Commit, strings.Join(e.Files, ", "))
}

// Merge merges commits into what is checked out, and returns the new HEAD. The worktree is touched only
// once all of them are known to merge, so neither a [*ConflictError] nor a crash leaves a merge half done.
func (r Repo) Merge(ctx context.Context, message string, commits ...string) (string, error) {
	head, err := r.Head(ctx)
	for _, commit := range commits {
		if err == nil {
			head, err = r.MergeCommit(ctx, head, commit, message)
		}
	}
	if err != nil {
		return "", err
	}
	return head, r.Git().Run(ctx, "merge", "--quiet", "--ff-only", "--no-verify-signatures", "--no-autostash", "--no-squash", "--no-overwrite-ignore", head)
}

// MergeCommit returns a commit that holds both ours and ref, or a [*ConflictError]. It moves no branch and touches no worktree.
func (r Repo) MergeCommit(ctx context.Context, ours, ref, message string) (string, error) {
	theirs, err := r.Resolve(ctx, ref)
	if err != nil {
		return "", err
	}
	switch base, err := r.MergeBase(ctx, ours, theirs); {
	case err != nil, base == theirs:
		return ours, err
	case base == ours:
		return theirs, nil
	}
	merged, conflicts, err := r.mergeTree(ctx, ours, theirs)
	if err != nil {
		return "", err
	}
	if conflicts != nil {
		return "", &ConflictError{Commit: theirs, Files: conflicts}
	}
	return r.CommitMerge(ctx, merged, ours, theirs, message)
}

// CommitMerge returns a commit of tree as the merge of ours and theirs. It moves no branch.
func (r Repo) CommitMerge(ctx context.Context, tree, ours, theirs, message string) (string, error) {
	return r.signed(ctx, r.Git(), "commit-tree", "-m", message, "-p", ours, "-p", theirs, tree)
}

// Conflicts lists the files in which merging a and b would conflict. It touches no worktree.
func (r Repo) Conflicts(ctx context.Context, a, b string) ([]string, error) {
	_, conflicts, err := r.mergeTree(ctx, a, b)
	return conflicts, err
}

// TrialMerge returns an unsigned commit of a and b merged, which is only to be checked or compared, or else the files that conflict.
func (r Repo) TrialMerge(ctx context.Context, a, b string) (commit string, conflicts []string, err error) {
	if commit, conflicts, err = r.MarkedMerge(ctx, a, b); conflicts != nil {
		commit = ""
	}
	return commit, conflicts, err
}

// MarkedMerge is [Repo.TrialMerge] with a commit in any case, whose files have git's markers where they conflict.
func (r Repo) MarkedMerge(ctx context.Context, a, b string) (commit string, conflicts []string, err error) {
	merged, conflicts, err := r.mergeTree(ctx, a, b)
	if err != nil {
		return "", nil, err
	}
	commit, err = r.Git().With(r.IdentityEnv(ctx)...).Line(ctx, "commit-tree", "--no-gpg-sign", "-m", "trial merge", "-p", a, "-p", b, merged)
	return commit, conflicts, err
}

func (r Repo) mergeTree(ctx context.Context, a, b string) (merged string, conflicts []string, err error) {
	records, err := r.Git().Records(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--end-of-options", a, b)
	switch f, _ := errors.AsType[*failure](err); {
	case err == nil:
		return records[0], nil, nil
	case saidNo(err) && len(records) > 1:
		return records[0], records[1:], nil
	case f != nil && strings.HasPrefix(f.said, "usage:"):
		return "", nil, errors.New("merging needs git 2.38 or later; update git")
	}
	return "", nil, err
}

// Contains reports whether the changes of base..head have reached commit, by a merge, a rebase or a squash.
func (r Repo) Contains(ctx context.Context, commit, base, head string) (bool, error) {
	if merged, err := r.IsAncestor(ctx, head, commit); merged || err != nil {
		return merged, err
	}
	if names, err := r.DiffNames(ctx, base, head); names == nil || err != nil {
		return false, err
	}
	squashed, err := r.probe(ctx, head+"^{tree}", base)
	if err != nil {
		return false, err
	}
	for _, tip := range []string{squashed, head} {
		marks, err := r.Git().Output(ctx, "cherry", commit, tip, base) // + before a patch that commit lacks
		if err != nil || (marks != "" && !strings.Contains(marks, "+")) {
			return err == nil, err
		}
	}
	return r.addsNothing(ctx, commit, base, head)
}

// addsNothing finds changes that were squashed together with others: applying them again leaves commit as it is.
func (r Repo) addsNothing(ctx context.Context, commit, base, head string) (bool, error) {
	replayed, err := r.Replay(ctx, base, head, commit)
	if err != nil || replayed == "" {
		return false, err
	}
	names, err := r.DiffNames(ctx, commit, replayed)
	return err == nil && names == nil, err
}

// Replay returns the tree that onto has with the changes of base..head, or "" if they conflict.
func (r Repo) Replay(ctx context.Context, base, head, onto string) (string, error) {
	var sides [2]string
	for i, commit := range []string{onto, head} {
		var err error
		if sides[i], err = r.probe(ctx, commit+"^{tree}", base); err != nil {
			return "", err
		}
	}
	merged, conflicts, err := r.mergeTree(ctx, sides[0], sides[1])
	if conflicts != nil {
		return "", err
	}
	return merged, err
}

// BuildsOn reports whether head has all the commits of base, less its merges. So base may be a [Repo.TrialMerge] of what head holds.
func (r Repo) BuildsOn(ctx context.Context, head, base string) (bool, error) {
	lacked, err := r.about(base, head).Output(ctx, "rev-list", "--no-merges", "--max-count=1", "--end-of-options", head+".."+base, "--")
	return err == nil && lacked == "", err
}

// WithFilesOf returns the first commit of base..head that has just the files of another, or "".
func (r Repo) WithFilesOf(ctx context.Context, base, head, other string) (string, error) {
	tree, err := r.TreeOf(ctx, other)
	if err != nil {
		return "", err
	}
	lines, err := r.about(base, head).Output(ctx, "rev-list", "--reverse", "--topo-order", "--no-commit-header", "--format=%T %H", "--end-of-options", base+".."+head, "--")
	_, after, _ := strings.Cut(lines, tree+" ")
	commit, _, _ := strings.Cut(after, "\n")
	return commit, err
}

// probe makes a commit that is only compared with others.
func (r Repo) probe(ctx context.Context, tree, parent string) (string, error) {
	return r.Git().With(r.IdentityEnv(ctx)...).Line(ctx, "commit-tree", "--no-gpg-sign", "-m", "probe", "-p", parent, tree)
}
