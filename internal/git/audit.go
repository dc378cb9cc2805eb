package git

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
)

// A stray .gitignore hides other strays until it is removed, so restoring takes a few passes.
const maxRestorePasses = 8

// Changes is how a worktree differs from a baseline.
type Changes struct {
	Changed   []string `json:"changed,omitempty"` // files of the baseline that were edited or deleted
	HeadMoved bool     `json:"headMoved,omitempty"`
	Diff      string   `json:"diff,omitempty"`   // of Changed
	Strays    []string `json:"strays,omitempty"` // new files that are not ignored
	// Destroyed means that the worktree or its .git is gone, so that nothing can be compared or restored.
	Destroyed bool `json:"destroyed,omitempty"`
}

// Audit compares the worktree at dir with b, and changes nothing.
func Audit(ctx context.Context, dir string, b Baseline) (Changes, error) {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); errors.Is(err, os.ErrNotExist) {
		return Changes{Destroyed: true, Changed: []string{".git"}}, nil
	}
	var changes Changes
	if err := changes.gather(ctx, dir, "", b); err != nil {
		return Changes{}, fmt.Errorf("audit %s: %w", dir, err)
	}
	return changes, nil
}

// Comparable reports whether the worktree at dir still has the objects of b. One that borrows them loses them to the
// lender's `git gc`, and one that was made again never had those of uncommitted files.
func Comparable(ctx context.Context, dir string, b Baseline) bool {
	for _, object := range []string{b.Head, b.Tree} {
		if object != "" && openTree(dir).run(ctx, "cat-file", "-e", object) != nil {
			return false
		}
	}
	for name, inner := range b.Nested {
		if !Comparable(ctx, filepath.Join(dir, name), inner) {
			return false
		}
	}
	return true
}

func (c *Changes) gather(ctx context.Context, top, prefix string, b Baseline) error {
	g, err := openTree(filepath.Join(top, prefix)).against(ctx, b)
	if err != nil {
		return err
	}
	now, err := g.status(ctx, b.Copied)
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
		diff, err := g.bounded().output(ctx, "diff-files", "--patch", "--ignore-submodules", "--src-prefix=a/"+prefix, "--dst-prefix=b/"+prefix)
		if err != nil {
			return err
		}
		c.Diff += diff
	}
	for _, name := range slices.Sorted(maps.Keys(b.Nested)) {
		if _, err := os.Lstat(filepath.Join(top, prefix, name, ".git")); err != nil {
			c.Changed = append(c.Changed, prefix+name)
		} else if err := c.gather(ctx, top, prefix+name+"/", b.Nested[name]); err != nil {
			return err
		}
	}
	return nil
}

func (b Baseline) headMoved(now status) bool { return now.head != b.Head || now.branch != b.Branch }

func (b Baseline) compare(now status) (changed, strays []string) {
	own := func(e entry) bool {
		_, nested := b.Nested[e.path]
		return !nested
	}
	changed = now.paths(func(e entry) bool { return own(e) && e.unstaged })
	strays = now.paths(func(e entry) bool { return own(e) && e.untracked })
	return changed, strays
}

// Restore puts the worktree at dir back to b: its files, its index and its HEAD. Strays are removed.
func Restore(ctx context.Context, dir string, b Baseline) error {
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return fmt.Errorf("restore %s: its .git was deleted; the next run makes it again", dir)
	}
	if err := openTree(dir).restore(ctx, b); err != nil {
		return fmt.Errorf("restore %s: %w", dir, err)
	}
	for name, inner := range b.Nested {
		if err := Restore(ctx, filepath.Join(dir, name), inner); err != nil {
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
		now, err := g.status(ctx, b.Copied)
		if err != nil {
			return err
		}
		switch changed, strays := b.compare(now); {
		case b.headMoved(now):
			err = t.moveHead(ctx, b)
		case changed != nil: // before strays: an edited .gitignore makes ignored files look like them
			err = g.readingPaths(changed).run(ctx, "checkout-index", "--force", "-z", "--stdin")
		case strays != nil:
			err = removeStrays(t.dir, strays)
		default:
			_ = os.Remove(filepath.Join(t.gitDir, "index.lock")) // left by a worker that was killed
			return t.run(ctx, "read-tree", "--reset", cmp.Or(b.Staged, b.Tree))
		}
		if err != nil {
			return err
		}
	}
	return errors.New("it keeps changing; stop whatever is writing there")
}

func (t tree) moveHead(ctx context.Context, b Baseline) error {
	if b.Branch == "" {
		return t.run(ctx, "update-ref", "--no-deref", "HEAD", b.Head)
	}
	ref := "refs/heads/" + b.Branch
	if err := t.run(ctx, "symbolic-ref", "HEAD", ref); err != nil {
		return err
	}
	if b.Head == "" {
		return t.run(ctx, "update-ref", "-d", ref)
	}
	return t.run(ctx, "update-ref", ref, b.Head)
}

func removeStrays(dir string, names []string) error {
	for _, name := range names {
		err := removeTree(filepath.Join(dir, name))
		if errors.Is(err, os.ErrPermission) { // a build tool's cache is often made of read-only folders
			for above := path.Dir(name); above != "."; above = path.Dir(above) {
				_ = os.Chmod(filepath.Join(dir, above), 0o755) // if this fails, so does the removal
			}
			err = removeTree(filepath.Join(dir, name))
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
