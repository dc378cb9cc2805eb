package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"okstra/internal/sys/disk"
)

var (
	// ErrNoRepository means that a folder is not inside a git repository.
	ErrNoRepository = errors.New("not a git repository; run `git init` and commit first")
	// ErrUnknownRef means that a name stands for no commit.
	ErrUnknownRef = errors.New("no such commit; give a branch, tag or commit that `git log` knows")
)

// A Repo is one worktree of a repository: the operator's checkout, or a tree of okstra's.
type Repo struct {
	Dir string // its top level
}

// Root returns the top level of the repository that holds dir, or dir itself when there is none.
func Root(dir string) (string, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir) // as git does, so that dir lies below the root
	}
	if err != nil {
		return "", fmt.Errorf("find the project's root: %w", err)
	}
	root, err := Runner{dir: dir}.Line(context.Background(), "rev-parse", "--show-toplevel")
	if notARepository(err) || errors.Is(err, ErrNotInstalled) {
		return dir, nil
	}
	return root, err
}

// Open returns the worktree that holds dir.
func Open(ctx context.Context, dir string) (Repo, error) {
	root, err := Runner{dir: dir, lasting: DirsOf(dir).Valid()}.Line(ctx, "rev-parse", "--show-toplevel")
	if notARepository(err) {
		err = fmt.Errorf("%s: %w", dir, ErrNoRepository)
	}
	return Repo{Dir: root}, err
}

// Git returns a runner for the commands that have no method here.
func (r Repo) Git() Runner { return Runner{dir: r.Dir} }

// Pinned is [Repo.Git] offline, with the repository named outright, so that git never takes one further up for it.
func (r Repo) Pinned() Runner {
	_ = Contain(r.Dir) // what fails here fails the command too
	return r.Git().Offline().With("GIT_DIR="+DirsOf(r.Dir).Own, "GIT_WORK_TREE="+disk.Resolved(r.Dir))
}

// Dirs are the git directories of a worktree, which differ only for a linked one. See gitrepository-layout(5).
type Dirs struct{ Own, Common string }

// DirsOf returns those of the worktree whose top level is dir. They need not exist.
func DirsOf(dir string) Dirs {
	dir = disk.Resolved(dir)
	own := filepath.Join(dir, ".git")
	if target, linked := strings.CutPrefix(disk.Text(own), "gitdir: "); linked {
		own = disk.From(dir, strings.TrimRight(target, "\r\n"))
	}
	own = disk.Resolved(own)
	return Dirs{own, disk.Resolved(disk.From(own, strings.TrimRight(disk.Text(filepath.Join(own, "commondir")), "\r\n")))}
}

// Valid reports whether d is a repository.
func (d Dirs) Valid() bool {
	return disk.Exists(filepath.Join(d.Own, "HEAD")) && disk.Exists(filepath.Join(d.Common, "objects")) && disk.Exists(filepath.Join(d.Common, "refs"))
}

// Submodules lists those that are checked out.
func (r Repo) Submodules(ctx context.Context) ([]string, error) {
	declared := disk.Text(filepath.Join(r.Dir, ".gitmodules"))
	if declared == "" {
		return nil, nil
	}
	// During a merge the file may hold conflict markers, and then the submodules stay empty.
	var paths []string
	for _, s := range settingsIn(ctx, declared).Matching(`^submodule\..*\.path$`) {
		if name := filepath.Clean(s.Value); name != "." && disk.Exists(filepath.Join(r.Dir, name, ".git")) && disk.Below(r.Dir, name) {
			paths = append(paths, name)
		}
	}
	return paths, ctx.Err()
}

// Create makes the files in dir the first commit of a new repository, on branch main and
// under the given identity, and pushes that to a new bare repository at origin.
func Create(ctx context.Context, dir, origin, name, email, message string) error {
	for _, args := range [][]string{
		{"init", "-q", "--bare", "--template=", "--initial-branch=main", origin},
		{"init", "-q", "--template=", "--initial-branch=main"},
		{"config", "user.name", name},
		{"config", "user.email", email},
		{"add", "--all"},
		{"commit", "-q", "--no-gpg-sign", "-m", message},
		{"remote", "add", "origin", origin},
		{"push", "-q", "--set-upstream", "origin", "main"},
	} {
		if err := (Runner{dir: dir}).Run(ctx, args...); err != nil {
			return err
		}
	}
	return nil
}

// Version returns the version of the git on the PATH, and whether it is recent enough for all that okstra does.
func Version(ctx context.Context) (version string, recent bool, err error) {
	line, err := Runner{dir: "/"}.Line(ctx, "version")
	if err != nil {
		return "", false, err
	}
	version = strings.TrimPrefix(line, "git version ")
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // one that cannot be read counts as old
	return version, major > 2 || major == 2 && minor >= 38, nil
}
