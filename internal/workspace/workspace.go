// Package workspace makes and keeps every tree in which a worker or a command runs: snapshots, throw-away
// checkouts and writers' trees. Each is a repository of its own that borrows the project's objects.
package workspace

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// A Project is the operator's checkout, from which trees are made. It need not be a repository.
type Project struct {
	Dir string
	// Copy names the ignored paths that each new tree gets a copy of.
	Copy []string
}

func (p Project) repo() git.Repo { return git.Repo{Dir: p.Dir} }

// A Content is what a new tree is to hold: see [Project.At] and [Tree.Content].
type Content struct {
	// From is the folder whose repository has the objects.
	From     string   `json:"from"`
	Baseline Baseline `json:"baseline"`
}

// At returns the content of a commit of the project, or [git.ErrUnknownRef].
func (p Project) At(ctx context.Context, commit string) (Content, error) {
	commit, err := p.commitOf(ctx, commit)
	if err != nil {
		return Content{}, err
	}
	tree, err := p.repo().TreeOf(ctx, commit)
	return Content{p.Dir, Baseline{Head: commit, Tree: tree}}, err
}

// commitOf takes a full id on trust, since the command that uses it fails if it is gone.
func (p Project) commitOf(ctx context.Context, ref string) (string, error) {
	if git.IsID(ref) {
		return ref, nil
	}
	return p.repo().Resolve(ctx, ref)
}

// Content returns what t held when it was marked, uncommitted work and nested repositories included.
func (t Tree) Content() Content { return Content{t.Dir, t.Baseline} }

// ID names the files of c: it is their git tree, followed by a digest of the nested ones if there are any.
func (c Content) ID() string {
	var nested []string
	for _, name := range slices.Sorted(maps.Keys(c.Baseline.Nested)) {
		nested = append(nested, name, Content{Baseline: c.Baseline.Nested[name]}.ID())
	}
	if nested == nil {
		return c.Baseline.Tree
	}
	return c.Baseline.Tree + "-" + text.Digest(strings.Join(nested, "\x00"))
}

// Make makes dir a throw-away tree that holds c and the paths of p.Copy. Whatever was there is removed.
// A commit is checked out with the operator's filters, and a marked tree's files are as they were there.
func (p Project) Make(ctx context.Context, dir string, c Content) error {
	if err := refuseOverlap(c.From, dir); err != nil {
		return err
	}
	if err := p.Discard(ctx, dir); err != nil {
		return err
	}
	src, err := p.sourceOf(ctx, c)
	if err != nil {
		return err
	}
	return p.makeFrom(ctx, treeAt(dir), src, c, false)
}

// MadeAfter reports whether the tree at dir was made later than a moment.
func MadeAfter(dir string, moment time.Time) bool {
	info, err := os.Stat(treeAt(dir).path(givenFile))
	return err == nil && info.ModTime().After(moment)
}

// Discard removes a tree, or a folder of trees, whatever is in it. One that is already gone is no error.
func (p Project) Discard(_ context.Context, dir string) error {
	if err := refuseOverlap(p.Dir, dir); err != nil {
		return err
	}
	if t := treeAt(dir); t.whole() && disk.Below(filepath.Dir(dir), filepath.Base(dir)) {
		if err := t.empty(); err != nil {
			return err
		}
	}
	if err := disk.RemoveAll(dir); err != nil {
		return err
	}
	git.Unseal(dir)
	return p.forgetLinked(dir)
}

// refuseOverlap guards the calls that empty dir.
func refuseOverlap(root, dir string) error {
	if relative, err := filepath.Rel(disk.Resolved(dir), disk.Resolved(root)); dir == "" || err != nil || filepath.IsLocal(relative) {
		return fmt.Errorf("%q cannot be used for a copy, because it holds %s; choose a folder apart from it", dir, root)
	}
	return nil
}
