package workspace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// overlay brings the uncommitted work of root into dir, which holds its commit.
func overlay(ctx context.Context, root, dir string, work git.Status) error {
	inside, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer inside.Close()
	// Every removal comes first, since a file may have become a folder or the other way round.
	for _, name := range work.Paths(func(e git.Entry) bool { return !e.Repo }) {
		if err := inside.RemoveAll(name); err != nil && !errors.Is(err, syscall.ENOTDIR) {
			return err
		}
	}
	for _, name := range work.Paths(func(e git.Entry) bool { return !e.Repo && !e.Deleted }) {
		if err := inside.MkdirAll(path.Dir(name), 0o755); err != nil {
			return err
		}
		// A container or sudo often leaves an untracked file that the operator cannot read. Nor could a worker.
		err := copier{root, dir}.entry(ctx, filepath.Join(root, name), name)
		if err != nil && (!errors.Is(err, fs.ErrPermission) || !slices.Contains(work.Entries, git.Entry{Path: name, Untracked: true})) {
			return err
		}
	}
	return nil
}

// copyIgnored copies the paths of p.Copy into dir. Files that dir already has stay as they are.
func (p Project) copyIgnored(ctx context.Context, dir string) error {
	c := copier{disk.Resolved(p.Dir), disk.Resolved(dir)}
	for _, pattern := range p.Copy {
		names, err := fs.Glob(os.DirFS(c.root), path.Clean(pattern))
		for _, name := range names {
			if err == nil && name != "." && !disk.Within(name, git.OwnDir) && !slices.Contains(strings.Split(name, "/"), ".git") {
				err = c.all(ctx, name)
			}
		}
		if err != nil {
			return fmt.Errorf("copy %s for worktree.copy: %w", pattern, err)
		}
	}
	return nil
}

// CopyStamp names the state of the files of p.Copy.
func (p Project) CopyStamp() string {
	var paths []string
	for _, pattern := range p.Copy {
		names, _ := fs.Glob(os.DirFS(p.Dir), path.Clean(pattern)) // the config has checked the pattern
		for _, name := range names {
			paths = append(paths, filepath.Join(p.Dir, name))
		}
	}
	stamp, _ := disk.Stamp(math.MaxInt, paths...)
	return stamp
}

// A copier copies from a checkout to another tree, and leaves no link that leads back.
type copier struct{ root, dir string }

// all copies a file or a folder. When name itself is a symlink, the copy is of what it leads to.
func (c copier) all(ctx context.Context, name string) error {
	from := disk.Resolved(filepath.Join(c.root, name))
	if !disk.Below(c.dir, path.Dir(name)) {
		return fmt.Errorf("%s lies behind a symlink; name the real path", name)
	}
	if err := os.MkdirAll(filepath.Join(c.dir, path.Dir(name)), 0o755); err != nil {
		return err
	}
	return filepath.WalkDir(from, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		inner := name + strings.TrimPrefix(file, from)
		if !entry.IsDir() {
			return c.entry(ctx, file, inner)
		}
		if file == c.dir || !disk.Below(c.dir, inner) {
			return fs.SkipDir
		}
		return os.MkdirAll(filepath.Join(c.dir, inner), 0o755)
	})
}

// entry copies a file or a symlink. Sockets and pipes are left out, and so is a file that has just gone.
func (c copier) entry(ctx context.Context, from, name string) error {
	to := filepath.Join(c.dir, name)
	info, err := os.Lstat(from)
	switch {
	case err != nil:
	case info.Mode().IsRegular():
		err = copyFile(from, to, info.Mode().Perm())
	case info.Mode()&fs.ModeSymlink != 0:
		err = c.link(from, to)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return ctx.Err()
}

func (c copier) link(from, to string) error {
	target, err := os.Readlink(from)
	if err != nil {
		return err
	}
	if filepath.IsAbs(target) {
		if inner, ok := strings.CutPrefix(disk.Resolved(target)+"/", c.root+"/"); ok {
			target = filepath.Join(c.dir, inner)
		}
	}
	return os.Symlink(target, to)
}

// copyFile makes the new file to, sharing blocks with from where the file system can.
func copyFile(from, to string, perm fs.FileMode) error {
	if reflink(from, to) {
		return nil
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil {
		_ = os.Remove(to)
	}
	return err
}
