package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// A stray .gitignore hides other strays until it is removed, so restoring takes a few passes.
const maxRestorePasses = 8

// Changes is how a tree differs from a baseline.
type Changes struct {
	Changed   []string `json:"changed,omitempty"` // files of the baseline that were edited or deleted
	HeadMoved bool     `json:"headMoved,omitempty"`
	Diff      string   `json:"diff,omitempty"`   // of Changed
	Strays    []string `json:"strays,omitempty"` // new files that are not ignored
	// Destroyed means that the tree or its .git is gone, so that nothing can be compared or restored.
	Destroyed bool `json:"destroyed,omitempty"`
}

// Audit compares t with its baseline, and changes nothing.
func (t Tree) Audit(ctx context.Context) (Changes, error) {
	if _, err := os.Lstat(filepath.Join(t.Dir, ".git")); errors.Is(err, os.ErrNotExist) {
		return Changes{Destroyed: true, Changed: []string{".git"}}, nil
	}
	var changes Changes
	if err := changes.gather(ctx, t.Dir, "", t.Baseline); err != nil {
		return Changes{}, fmt.Errorf("audit %s: %w", t.Dir, err)
	}
	return changes, nil
}

// Comparable reports whether t still has the objects of its baseline. A tree loses borrowed ones to the lender's
// `git gc`, and one that was made again never had those of uncommitted files.
func (t Tree) Comparable(ctx context.Context) bool {
	for _, object := range []string{t.Baseline.Head, t.Baseline.Tree} {
		if object != "" && treeAt(t.Dir).Pinned().Run(ctx, "cat-file", "-e", object) != nil {
			return false
		}
	}
	for name, inner := range t.Baseline.Nested {
		if !(Tree{filepath.Join(t.Dir, name), inner}).Comparable(ctx) {
			return false
		}
	}
	return true
}

func (c *Changes) gather(ctx context.Context, top, prefix string, b Baseline) error {
	g, err := treeAt(filepath.Join(top, prefix)).against(ctx, b)
	if err != nil {
		return err
	}
	now, err := g.Status(ctx, b.Copied)
	if err != nil {
		return err
	}
	c.HeadMoved = c.HeadMoved || b.headMoved(now)
	changed, strays := b.compare(now)
	for _, name := range strays {
		c.Strays = append(c.Strays, prefix+name)
	}
	for _, name := range changed {
		c.Changed = append(c.Changed, prefix+name)
	}
	if changed != nil {
		diff, err := g.Bounded().Output(ctx, "diff-files", "--patch", "--ignore-submodules", "--src-prefix=a/"+prefix, "--dst-prefix=b/"+prefix)
		if err != nil {
			return err
		}
		c.Diff += diff
	}
	for _, name := range slices.Sorted(maps.Keys(b.Nested)) {
		if !disk.Exists(filepath.Join(top, prefix, name, ".git")) {
			c.Changed = append(c.Changed, prefix+name)
		} else if err := c.gather(ctx, top, prefix+name+"/", b.Nested[name]); err != nil {
			return err
		}
	}
	return nil
}

func (b Baseline) headMoved(now git.Status) bool { return now.Head != b.Head || now.Branch != b.Branch }

func (b Baseline) compare(now git.Status) (changed, strays []string) {
	own := func(e git.Entry) bool {
		_, nested := b.Nested[e.Path]
		return !nested
	}
	changed = now.Paths(func(e git.Entry) bool { return own(e) && e.Unstaged })
	strays = now.Paths(func(e git.Entry) bool { return own(e) && e.Untracked })
	return changed, strays
}

// Restore puts t back to its baseline: its files, its index and its HEAD. New files are removed, unless git ignores them.
func (t Tree) Restore(ctx context.Context) error {
	if !disk.Exists(filepath.Join(t.Dir, ".git")) {
		return fmt.Errorf("restore %s: its .git was deleted; the next run makes it again", t.Dir)
	}
	if err := treeAt(t.Dir).restore(ctx, t.Baseline); err != nil {
		return fmt.Errorf("restore %s: %w", t.Dir, err)
	}
	for name, inner := range t.Baseline.Nested {
		if err := (Tree{filepath.Join(t.Dir, name), inner}).Restore(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (t tree) restore(ctx context.Context, b Baseline) error {
	g, err := t.against(ctx, b)
	if err != nil {
		return err
	}
	for range maxRestorePasses {
		now, err := g.Status(ctx, b.Copied)
		if err != nil {
			return err
		}
		switch changed, strays := b.compare(now); {
		case b.headMoved(now):
			err = t.moveHead(ctx, b)
		case changed != nil: // before strays: an edited .gitignore makes ignored files look like them
			err = outdating(t.Dir, changed, func() error {
				return g.ReadingPaths(changed).Run(ctx, "checkout-index", "--force", "-z", "--stdin")
			})
		case strays != nil:
			err = removeStrays(t.Dir, strays)
		default:
			_ = os.Remove(filepath.Join(t.gitDir, "index.lock")) // left by a worker that was killed
			if cmp.Or(b.Staged, b.Tree) == b.Tree {
				return disk.Copy(t.indexPath(b), t.path("index"))
			}
			return t.Pinned().Run(ctx, "read-tree", "--reset", b.Staged)
		}
		if err != nil {
			return err
		}
	}
	return errors.New("it keeps changing; stop whatever is writing there")
}

func (t tree) moveHead(ctx context.Context, b Baseline) error {
	if b.Branch == "" {
		return t.Pinned().Run(ctx, "update-ref", "--no-deref", "HEAD", b.Head)
	}
	ref := "refs/heads/" + b.Branch
	if err := t.Pinned().Run(ctx, "symbolic-ref", "HEAD", ref); err != nil {
		return err
	}
	if b.Head == "" {
		return t.Pinned().Run(ctx, "update-ref", "-d", ref)
	}
	return t.Pinned().Run(ctx, "update-ref", ref, b.Head)
}

func removeStrays(dir string, names []string) error {
	for _, name := range names {
		err := disk.RemoveAll(filepath.Join(dir, name))
		if errors.Is(err, os.ErrPermission) { // a build tool's cache is often made of read-only folders
			for above := path.Dir(name); above != "."; above = path.Dir(above) {
				_ = os.Chmod(filepath.Join(dir, above), 0o755) // if this fails, so does the removal
			}
			err = disk.RemoveAll(filepath.Join(dir, name))
		}
		if err != nil {
			return err
		}
		for strings.Contains(name, "/") {
			if name = path.Dir(name); os.Remove(filepath.Join(dir, name)) != nil {
				break // the folder holds more
			}
		}
	}
	return nil
}
