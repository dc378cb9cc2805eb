package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
)

// The calls in this file add objects to the repository, and change no file, index or ref. git collects such objects after two weeks.

// CommitWork returns a commit on top of parent that holds the checkout as it is, untracked files included, or with staged only the index.
// It is parent itself if that holds the same.
func (r Repo) CommitWork(ctx context.Context, parent string, staged bool, copyIgnored []string) (string, error) {
	t := openTree(r.Dir)
	index, err := t.forkIndex()
	if err != nil {
		return "", err
	}
	defer os.Remove(index)
	g := t.usingIndex(index)
	if !staged {
		work, err := t.status(ctx, copyIgnored)
		if err = errors.Join(err, refuseHuge(r.Dir, work)); err != nil {
			return "", err
		}
		if err := g.stage(ctx, work); err != nil {
			return "", err
		}
	}
	return r.commitIndex(ctx, g, parent, "Work that is not committed")
}

// HasStaged reports whether the index differs from what is checked out.
func (r Repo) HasStaged(ctx context.Context) (bool, error) {
	err := r.git().run(ctx, "diff", "--cached", "--quiet", "--no-ext-diff", "--no-textconv")
	return saidNo(err), unlessNo(err)
}

// A Source says from which commit [Repo.Blend] takes a path.
type Source int

// The sources. FromBase takes no symlink, which could lead to a file of the head.
const (
	FromHead Source = iota
	FromBase
	FromNeither
)

// Blend returns a commit on top of head that has each path from the commit that source names.
func (r Repo) Blend(ctx context.Context, base, head, message string, source func(path string) Source) (string, error) {
	var entries []string
	for commit, wanted := range map[string]Source{base: FromBase, head: FromHead} {
		listed, err := r.git().records(ctx, "ls-tree", "-r", "-z", "--full-tree", commit)
		if err != nil {
			return "", err
		}
		entries = append(entries, slices.DeleteFunc(listed, func(entry string) bool {
			_, path, _ := strings.Cut(entry, "\t")
			return source(path) != wanted || (wanted == FromBase && strings.HasPrefix(entry, "120000"))
		})...)
	}
	slices.Sort(entries)
	dir, err := os.MkdirTemp("", "okstra-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	g := r.git().usingIndex(dir + "/index")
	if entries != nil {
		if err := g.readingPaths(entries).run(ctx, "update-index", "-z", "--index-info"); err != nil {
			return "", err
		}
	}
	return r.commitIndex(ctx, g, head, message)
}

func (r Repo) commitIndex(ctx context.Context, g runner, parent, message string) (string, error) {
	tree, err := g.line(ctx, "write-tree", "--missing-ok")
	if err != nil {
		return "", err
	}
	if names, err := r.DiffNames(ctx, parent, tree); err != nil || names == nil {
		return parent, err
	}
	return r.commitAlike(ctx, tree, "-m", message, "-p", parent)
}

// commitAlike gives the same commit whenever it is given the same.
func (r Repo) commitAlike(ctx context.Context, tree string, args ...string) (string, error) {
	g := r.git()
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		g = g.with(role+"_NAME=okstra", role+"_EMAIL=okstra@localhost", role+"_DATE=2000-01-01T00:00:00Z")
	}
	return g.line(ctx, slices.Concat([]string{"commit-tree", "--no-gpg-sign"}, args, []string{tree})...)
}

// EmptyCommit returns a commit with no file and no parent, to compare a first one with.
func (r Repo) EmptyCommit(ctx context.Context) (string, error) {
	tree, err := r.git().line(ctx, "mktree")
	if err != nil {
		return "", err
	}
	return r.commitAlike(ctx, tree, "-m", "Nothing")
}

// Parent returns the first parent of a commit, or "" for one that has none.
func (r Repo) Parent(ctx context.Context, commit string) (string, error) {
	object, err := r.git().output(ctx, "cat-file", "commit", commit)
	header, _, _ := strings.Cut(object, "\n\n")
	_, rest, has := strings.Cut(header, "\nparent ")
	if err != nil || !has {
		return "", err
	}
	parent, _, _ := strings.Cut(rest, "\n")
	if _, err := r.Resolve(ctx, parent); err != nil {
		return "", fmt.Errorf("this shallow clone lacks the parent of %.10s; get it with `git fetch --unshallow`", commit)
	}
	return parent, nil
}

// FetchObjects gets what remote has under refs.
func (r Repo) FetchObjects(ctx context.Context, remote string, refs ...string) error {
	return r.git().run(ctx, append([]string{"fetch", "--quiet", "--no-tags", "--no-prune", "--no-write-fetch-head", "--refmap=", "--", remote}, refs...)...)
}

// RemoteNames lists the remotes.
func (r Repo) RemoteNames(ctx context.Context) ([]string, error) {
	out, err := r.git().output(ctx, "remote")
	return strings.Fields(out), err
}

// DiffWithRenames is [Repo.Diff] as a pull request shows it: a renamed file has only its changed lines.
func (r Repo) DiffWithRenames(ctx context.Context, base, head string) (string, error) {
	return r.git().bounded().output(ctx, "diff-tree", "-r", "--find-renames", "--patch", "--end-of-options", base, head, "--")
}
