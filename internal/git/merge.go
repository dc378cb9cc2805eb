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
	return head, r.git().run(ctx, "merge", "--quiet", "--ff-only", "--no-verify-signatures", "--no-autostash", "--no-squash", head)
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
	return r.signed(ctx, r.git(), "commit-tree", "-m", message, "-p", ours, "-p", theirs, merged)
}

// Conflicts lists the files in which merging a and b would conflict. It touches no worktree.
func (r Repo) Conflicts(ctx context.Context, a, b string) ([]string, error) {
	_, conflicts, err := r.mergeTree(ctx, a, b)
	return conflicts, err
}

func (r Repo) mergeTree(ctx context.Context, a, b string) (merged string, conflicts []string, err error) {
	records, err := r.git().records(ctx, "merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", "--end-of-options", a, b)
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

// probe makes a commit that is only compared with others.
func (r Repo) probe(ctx context.Context, tree, parent string) (string, error) {
	return r.git().with(r.IdentityEnv(ctx)...).line(ctx, "commit-tree", "--no-gpg-sign", "-m", "probe", "-p", parent, tree)
}
