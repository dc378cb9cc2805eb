package git

import (
	"context"
	"os"
	"slices"
	"strings"
)

// A Rewritten is a commit whose Tree and Message may be changed.
type Rewritten struct{ ID, Tree, Message string }

// Rewrite returns a commit like head, in whose history since a commit each is as change leaves it, and one that this empties is gone.
// It is head itself if none changes. What was merged in, or is on a remote or on a branch of the operator's other than branch, stays as it is.
func (r Repo) Rewrite(ctx context.Context, branch, since, head string, change func(*Rewritten) error) (string, error) {
	const fields = 5
	records, err := r.Git().Records(ctx, "log", "-z", "--reverse", "--first-parent", "--no-notes", "--format=%H%x00%P%x00%T%x00%aI%x00%B",
		head, "--not", since, "--remotes", "--exclude=okstra/*", "--exclude="+branch, "--branches", "--")
	if err != nil {
		return "", err
	}
	became := map[string]string{head: head}
	for f := range slices.Chunk(records, fields) {
		was, parents, date := Rewritten{f[0], f[2], f[4]}, strings.Fields(f[1]), f[3]
		c := was
		if err := change(&c); err != nil {
			return "", err
		}
		args, differs := []string{c.Tree}, c.Tree != was.Tree || strings.TrimSpace(c.Message) != strings.TrimSpace(was.Message)
		for i, parent := range parents {
			if other, rewritten := became[parent]; rewritten {
				parents[i], differs = other, true
			}
			args = append(args, "-p", parents[i])
		}
		if !differs {
			continue
		}
		if c.Tree != was.Tree && len(parents) == 1 {
			if before, _ := r.TreeOf(ctx, parents[0]); before == c.Tree { // what cannot be read fails the commit
				became[was.ID] = parents[0]
				continue
			}
		}
		if became[was.ID], err = r.signed(ctx, r.Git().With("GIT_AUTHOR_DATE="+date).Reading(strings.TrimSpace(c.Message)+"\n"), "commit-tree", args...); err != nil {
			return "", err
		}
	}
	return became[head], nil
}

// Reword is [Repo.Rewrite] for the messages alone.
func (r Repo) Reword(ctx context.Context, branch, since, head string, change func(message string) string) (string, error) {
	return r.Rewrite(ctx, branch, since, head, func(c *Rewritten) error {
		c.Message = change(c.Message)
		return nil
	})
}

// Message returns that of a commit.
func (r Repo) Message(ctx context.Context, commit string) (string, error) {
	return r.about(commit).Line(ctx, "log", "-1", "--no-notes", "--format=%B", "--end-of-options", commit, "--")
}

// Overlay returns a tree like another, with each of files as it is in the commit from. One that this lacks is left out.
func (r Repo) Overlay(ctx context.Context, tree, from string, files []string) (overlaid string, err error) {
	if len(files) == 0 {
		return tree, nil
	}
	theirs, err := r.Listing(ctx, from)
	if err != nil {
		return "", err
	}
	var gone, present []string
	for _, name := range files {
		if entry, has := theirs[name]; has {
			present = append(present, entry+"\t"+name)
		} else {
			gone = append(gone, "0 "+strings.Repeat("0", len(from))+"\t"+name)
		}
	}
	err = r.withIndexOf(ctx, tree, func(g Runner) error {
		if err := g.ReadingPaths(append(gone, present...)).Run(ctx, "update-index", "--replace", "-z", "--index-info"); err != nil {
			return err
		}
		overlaid, err = g.Line(ctx, "write-tree", "--missing-ok")
		return err
	})
	return overlaid, err
}

// withIndexOf gives use a runner whose index is a throw-away one that holds a tree.
func (r Repo) withIndexOf(ctx context.Context, tree string, use func(Runner) error) error {
	dir, err := os.MkdirTemp("", "okstra-index-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	g := r.Git().UsingIndex(dir + "/index")
	if err := g.Run(ctx, "read-tree", "--no-sparse-checkout", "--end-of-options", tree); err != nil {
		return err
	}
	return use(g)
}

// IgnoredInIndex lists the files that the index has though the rules of this checkout ignore them.
func (r Repo) IgnoredInIndex(ctx context.Context) ([]string, error) { return ignoredBy(ctx, r.Git()) }

// IgnoredIn is [Repo.IgnoredInIndex] for the files of a commit.
func (r Repo) IgnoredIn(ctx context.Context, commit string) (files []string, err error) {
	err = r.withIndexOf(ctx, commit, func(g Runner) error {
		files, err = ignoredBy(ctx, g)
		return err
	})
	return files, err
}

func ignoredBy(ctx context.Context, g Runner) ([]string, error) {
	return g.Records(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
}
