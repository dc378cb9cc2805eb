package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

var (
	// ErrNoRepository means that a folder is not inside a git repository.
	ErrNoRepository = errors.New("not a git repository; run `git init` and commit first")
	// ErrUnknownRef means that a name stands for no commit.
	ErrUnknownRef = errors.New("no such commit; give a branch, tag or commit that `git log` knows")
)

// A Repo is one worktree of a repository: the operator's checkout, or a stage's.
type Repo struct {
	Dir string // its top level
}

// Open returns the worktree that holds dir.
func Open(ctx context.Context, dir string) (Repo, error) {
	root, err := runner{dir: dir}.line(ctx, "rev-parse", "--show-toplevel")
	if notARepository(err) {
		err = fmt.Errorf("%s: %w", dir, ErrNoRepository)
	}
	return Repo{Dir: root}, err
}

func (r Repo) git() runner { return runner{dir: r.Dir} }

// Resolve returns the full id of the commit that ref names, or [ErrUnknownRef].
func (r Repo) Resolve(ctx context.Context, ref string) (string, error) {
	commit, err := r.git().line(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}")
	if saidNo(err) || strings.HasPrefix(commit, "^") {
		return "", fmt.Errorf("%q: %w", ref, ErrUnknownRef)
	}
	return commit, err
}

// Head returns the commit that is checked out.
func (r Repo) Head(ctx context.Context) (string, error) { return r.Resolve(ctx, "HEAD") }

// Branch returns the branch that is checked out, or "" when HEAD is detached.
func (r Repo) Branch(ctx context.Context) (string, error) {
	return r.git().line(ctx, "branch", "--show-current")
}

// RemoteBranches lists the branches of remote as last fetched, without the remote's name.
func (r Repo) RemoteBranches(ctx context.Context, remote string) ([]string, error) {
	names, err := r.refsUnder(ctx, "refs/remotes/"+remote+"/")
	return slices.DeleteFunc(names, func(name string) bool { return name == "HEAD" }), err
}

func (r Repo) refsUnder(ctx context.Context, prefix string) ([]string, error) {
	out, err := r.git().output(ctx, "for-each-ref", "--format=%(refname)", prefix)
	var names []string
	for ref := range strings.Lines(out) {
		names = append(names, strings.TrimPrefix(strings.TrimSuffix(ref, "\n"), prefix))
	}
	return names, err
}

// DefaultBranch returns the branch that work is usually merged into, or "" when nothing tells. It asks no server.
func (r Repo) DefaultBranch(ctx context.Context, remote string) (string, error) {
	prefix := "refs/remotes/" + remote + "/"
	if ref, err := r.git().line(ctx, "symbolic-ref", "--quiet", prefix+"HEAD"); err == nil {
		return strings.TrimPrefix(ref, prefix), nil
	}
	for _, where := range []string{prefix, "refs/heads/"} {
		names, err := r.refsUnder(ctx, where)
		if err != nil {
			return "", err
		}
		for _, usual := range []string{"main", "master", "trunk", "develop", "dev"} {
			if slices.Contains(names, usual) {
				return usual, nil
			}
		}
	}
	return "", nil
}

// DirtyFiles lists what is uncommitted, but for okstra's own folder and the ignored paths that were copied in.
func (r Repo) DirtyFiles(ctx context.Context, copyIgnored []string) ([]string, error) {
	now, err := r.git().status(ctx, copyIgnored)
	return now.paths(func(entry) bool { return true }), err
}

// Switch checks out an existing branch. Git refuses when that would lose work, or another worktree has the branch.
func (r Repo) Switch(ctx context.Context, branch string) error {
	return r.git().run(ctx, "switch", "--quiet", "--no-guess", "--no-overwrite-ignore", "--end-of-options", branch)
}

// Detach frees this worktree's branch for another to check out. No file changes.
func (r Repo) Detach(ctx context.Context) error {
	return r.git().run(ctx, "switch", "--quiet", "--detach")
}

// CheckoutPaths makes those files or folders as they are in commit. One that commit lacks is removed.
func (r Repo) CheckoutPaths(ctx context.Context, commit string, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	// git fails on a path that neither side has, as when a plan names a file that was never written.
	known, err := r.git().records(ctx, append([]string{"ls-files", "-z", "--with-tree=" + commit, "--"}, paths...)...)
	if err != nil || known == nil {
		return err
	}
	return r.git().readingPaths(known).run(ctx, "restore", "--source="+commit, "--staged", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul")
}

// IdentityEnv returns the operator's identity as GIT_AUTHOR_* and GIT_COMMITTER_* variables, or okstra's when there is none.
func (r Repo) IdentityEnv(ctx context.Context) []string {
	var env []string
	for _, role := range []string{"GIT_AUTHOR", "GIT_COMMITTER"} {
		ident, _ := r.git().line(ctx, "-c", "user.useConfigOnly=true", "var", role+"_IDENT") // fails when there is none
		name, rest, _ := strings.Cut(ident, " <")
		email, _, _ := strings.Cut(rest, ">")
		env = append(env, role+"_NAME="+cmp.Or(name, "okstra"), role+"_EMAIL="+cmp.Or(email, "okstra@localhost"))
	}
	return env
}

// GitDirs lists the folders that a commit here writes to: the worktree's own, then the one that all share.
func (r Repo) GitDirs(ctx context.Context) ([]string, error) {
	out, err := r.git().line(ctx, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir")
	if err != nil {
		return nil, err
	}
	return slices.Compact(strings.Split(out, "\n")), nil
}
