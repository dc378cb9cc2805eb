// Package workspace makes and keeps every tree in which a worker or a command runs: snapshots, throw-away
// checkouts and writers' trees. Each is a repository of its own that borrows the project's objects.
package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"okstra/internal/git"
	"okstra/internal/text"
)

// A Project is the operator's checkout, from which trees are made. It need not be a repository.
type Project struct {
	Dir string
	// Copy names the ignored paths that each new tree gets a copy of.
	Copy []string
}

// A Baseline is a tree's state at one moment.
type Baseline = git.Baseline

// A Tree is a folder, and the baseline that it is held to.
type Tree struct {
	Dir      string   `json:"dir"`
	Baseline Baseline `json:"baseline"`
}

// A Content is what a new tree is to hold: see [Project.At] and [Tree.Content].
type Content struct {
	// From is the folder whose repository has the objects.
	From     string   `json:"from"`
	Baseline Baseline `json:"baseline"`
}

// At returns the content of a commit of the project.
func (p Project) At(ctx context.Context, commit string) (Content, error) {
	repo := git.Repo{Dir: p.Dir}
	commit, err := repo.Resolve(ctx, commit)
	if err != nil {
		return Content{}, err
	}
	tree, err := repo.TreeOf(ctx, commit)
	return Content{p.Dir, Baseline{Head: commit, Tree: tree}}, err
}

// Content returns what t held when it was marked, uncommitted work and nested repositories included.
func (t Tree) Content() Content { return Content{t.Dir, t.Baseline} }

// ID names the files of c: it is their git tree, followed by a digest of the nested ones if there are any.
func (c Content) ID() string {
	var nested string
	for _, name := range slices.Sorted(maps.Keys(c.Baseline.Nested)) {
		nested += name + "\x00" + Content{Baseline: c.Baseline.Nested[name]}.ID() + "\x00"
	}
	if nested == "" {
		return c.Baseline.Tree
	}
	return c.Baseline.Tree + "-" + text.Digest(nested)
}

// Make makes dir a throw-away tree that holds c and the paths of p.Copy. Whatever was there is removed.
func (p Project) Make(ctx context.Context, dir string, c Content) error {
	if c.From != p.Dir {
		return git.Clone(ctx, git.Snapshot{Dir: c.From, Baseline: c.Baseline}, p.Dir, dir, p.Copy)
	}
	if err := git.Discard(ctx, p.Dir, dir); err != nil {
		return err
	}
	_, err := git.Repo{Dir: p.Dir}.AddSeparate(ctx, git.Worktree{Dir: dir, Start: c.Baseline.Head, Copy: p.Copy})
	return err
}

// Whole reports whether dir holds a tree whose making or removal was not interrupted.
func Whole(dir string) bool {
	_, noIndex := os.Stat(filepath.Join(dir, ".git", "index"))
	_, made := os.Stat(filepath.Join(dir, ".git", "okstra-making"))
	return noIndex == nil && made != nil
}

// Discard removes a tree, or a folder of trees, whatever is in it. One that is already gone is no error.
func (p Project) Discard(ctx context.Context, dir string) error { return git.Discard(ctx, p.Dir, dir) }

// Mark records the present state of the tree at dir. It changes neither its files nor its index.
func (p Project) Mark(ctx context.Context, dir string) (Tree, error) {
	baseline, err := git.Mark(ctx, dir, p.Copy)
	return Tree{dir, baseline}, err
}

// Restore puts t back to its baseline: its files, its index and its HEAD. New files are removed, unless git ignores them.
func (t Tree) Restore(ctx context.Context) error { return git.Restore(ctx, t.Dir, t.Baseline) }

// Lay makes paths, which are files or folders of the tree at dir, as they are in commit. One that commit lacks is removed.
func Lay(ctx context.Context, dir, commit string, paths []string) error {
	return git.Repo{Dir: dir}.CheckoutPaths(ctx, commit, paths)
}

// ErrNotAFile means that [Write] met a link or a folder, and left it as it was.
var ErrNotAFile = errors.New("it is a link or a folder")

// Write gives a file of the tree at dir its content, and a new one its mode. Nothing outside the tree can change.
func Write(dir, name, content string, mode fs.FileMode) error {
	root, err := os.OpenRoot(dir)
	if err == nil {
		err = write(root, name, content, mode)
		_ = root.Close()
	}
	if err != nil {
		return fmt.Errorf("write %s in a throw-away tree: %w", name, err)
	}
	return nil
}

func write(root *os.Root, name, content string, mode fs.FileMode) error {
	var was time.Time
	if info, err := root.Lstat(name); err == nil {
		if !info.Mode().IsRegular() {
			return ErrNotAFile
		}
		if old, _ := root.ReadFile(name); string(old) == content {
			return nil
		}
		was = info.ModTime()
	}
	if err := root.MkdirAll(path.Dir(name), 0o755); err != nil {
		return err
	}
	if err := root.WriteFile(name, []byte(content), mode); err != nil {
		return err
	}
	return outdate(root, name, was)
}

// outdate sees that a changed file is a second newer than it was. Python takes a file of the same size and second for the one that it has compiled.
func outdate(root *os.Root, name string, was time.Time) error {
	if next := was.Add(time.Second); next.After(time.Now()) {
		return root.Chtimes(name, next, next)
	}
	return nil
}
