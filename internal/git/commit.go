package git

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"
)

// signingPatience is how long a signer gets, which may be waiting for a touch or a passphrase that never comes.
const signingPatience = 20 * time.Second

// EmptyTree is the id of the tree with no file.
const EmptyTree = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"

// CommitAll commits what [Repo.DirtyFiles] lists, and returns the commit. With nothing to commit it returns "".
func (r Repo) CommitAll(ctx context.Context, message string, copyIgnored []string) (string, error) {
	g := r.Git()
	now, err := g.Status(ctx, copyIgnored)
	if err != nil {
		return "", err
	}
	if err := g.Stage(ctx, now); err != nil {
		return "", err
	}
	// A worker's `git add -A` may have staged these.
	if keepOut := now.Paths(func(e Entry) bool { return e.Added && MatchesAny(e.Path, copyIgnored) }); keepOut != nil || now.ownDiffers {
		if err := g.ReadingPaths(append(keepOut, OwnDir)).Run(ctx, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"); err != nil {
			return "", err
		}
	}
	if len(now.Entries) == 0 {
		return "", nil
	}
	// With nothing to commit, git would run `git status` in each submodule, under the config that it finds there.
	if g.Run(ctx, "diff-index", "--cached", "--quiet", cmp.Or(now.Head, EmptyTree), "--") == nil {
		return "", nil // the entries came to no change
	}
	if _, err := r.signed(ctx, g.Reading(message), "commit", "--quiet", "--cleanup=whitespace", "--file=-"); err != nil {
		return "", err
	}
	return r.Head(ctx)
}

// signed runs a verb that makes a commit, as the operator. Where they sign and that fails, the commit is made unsigned: see [Repo.Unsigned].
func (r Repo) signed(ctx context.Context, g Runner, verb string, args ...string) (string, error) {
	g = g.With(r.IdentityEnv(ctx)...)
	if r.signs(ctx) {
		patient, cancel := context.WithTimeout(ctx, signingPatience)
		defer cancel()
		// These would put a prompt on the console's terminal, or in a window that nobody expects.
		out, err := g.With("GPG_TTY=", "SSH_ASKPASS_REQUIRE=never").Line(patient, slices.Concat([]string{verb, "--gpg-sign"}, args)...)
		if err == nil || ctx.Err() != nil {
			return out, err
		}
	}
	return g.Line(ctx, slices.Concat([]string{verb, "--no-gpg-sign"}, args)...)
}

// Unsigned lists the commits without a signature that a task's branch has, and no remote or branch of the operator's.
// It lists none unless the operator signs.
func (r Repo) Unsigned(ctx context.Context, branch string) ([]string, error) {
	if !r.signs(ctx) {
		return nil, ctx.Err()
	}
	commits, err := r.Git().Records(ctx, "rev-list", "--header", "refs/heads/"+branch, "--not", "--exclude=okstra/*", "--exclude="+branch, "--branches", "--remotes", "--")
	var unsigned []string
	for _, commit := range commits {
		if header, _, _ := strings.Cut(commit, "\n\n"); !strings.Contains(header, "\ngpgsig") {
			id, _, _ := strings.Cut(header, "\n")
			unsigned = append(unsigned, id)
		}
	}
	return unsigned, err
}

// The calls below add objects to the repository, and change no file, index or ref. git collects such objects after two weeks.

// CommitWork returns a commit on top of parent that holds the checkout as it is, untracked files included, or with staged only the index.
// It is parent itself if that holds the same.
func (r Repo) CommitWork(ctx context.Context, parent string, staged bool, copyIgnored []string) (string, error) {
	t := r.Pinned()
	index, err := r.ForkIndex()
	if err != nil {
		return "", err
	}
	defer os.Remove(index)
	g := t.UsingIndex(index)
	if !staged {
		work, err := t.Status(ctx, copyIgnored)
		if err = errors.Join(err, RefuseHuge(r.Dir, work)); err != nil {
			return "", err
		}
		if err := g.Stage(ctx, work); err != nil {
			return "", err
		}
	}
	return r.commitIndex(ctx, g, parent, "Work that is not committed")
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
		files, err := r.Listing(ctx, commit)
		if err != nil {
			return "", err
		}
		for path, object := range files {
			if source(path) == wanted && (wanted == FromHead || !strings.HasPrefix(object, "120000")) {
				entries = append(entries, object+"\t"+path)
			}
		}
	}
	slices.Sort(entries)
	dir, err := os.MkdirTemp("", "okstra-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	g := r.Git().UsingIndex(dir + "/index")
	if entries != nil {
		if err := g.ReadingPaths(entries).Run(ctx, "update-index", "-z", "--index-info"); err != nil {
			return "", err
		}
	}
	return r.commitIndex(ctx, g, head, message)
}

func (r Repo) commitIndex(ctx context.Context, g Runner, parent, message string) (string, error) {
	tree, err := g.Line(ctx, "write-tree", "--missing-ok")
	if err != nil {
		return "", err
	}
	return r.CommitTree(ctx, tree, parent, message)
}

// CommitTree returns an unsigned commit of tree on top of parent, or parent itself if that has the same files. It moves no ref.
func (r Repo) CommitTree(ctx context.Context, tree, parent, message string) (string, error) {
	if names, err := r.DiffNames(ctx, parent, tree); err != nil || names == nil {
		return parent, err
	}
	return r.commitAlike(ctx, tree, "-m", message, "-p", parent)
}

// commitAlike gives the same commit whenever it is given the same.
func (r Repo) commitAlike(ctx context.Context, tree string, args ...string) (string, error) {
	g := r.Git()
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		g = g.With(role+"_NAME=okstra", role+"_EMAIL=okstra@localhost", role+"_DATE=2000-01-01T00:00:00Z")
	}
	return g.Line(ctx, slices.Concat([]string{"commit-tree", "--no-gpg-sign"}, args, []string{tree})...)
}

// EmptyCommit returns a commit with no file and no parent, to compare a first one with.
func (r Repo) EmptyCommit(ctx context.Context) (string, error) {
	tree, err := r.Git().Line(ctx, "mktree")
	if err != nil {
		return "", err
	}
	return r.commitAlike(ctx, tree, "-m", "Nothing")
}
