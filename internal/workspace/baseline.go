package workspace

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/git"
	"okstra/internal/sys/disk"
)

// A Baseline is a tree's state at one moment, which an audit compares it with.
type Baseline struct {
	Head   string `json:"head,omitempty"`   // "" with no commit
	Branch string `json:"branch,omitempty"` // "" when detached
	// Tree holds every file that is not ignored, committed or not.
	Tree string `json:"tree"`
	// Staged is the tree of the index, where that differs from Tree.
	Staged string              `json:"staged,omitempty"`
	Copied []string            `json:"copied,omitempty"`
	Nested map[string]Baseline `json:"nested,omitempty"` // submodules and other repositories inside, by path
}

// A Tree is a folder, and the baseline that it is held to.
type Tree struct {
	Dir      string   `json:"dir"`
	Baseline Baseline `json:"baseline"`
}

// Mark records the present state of the tree at dir. It changes neither its files nor its index.
func (p Project) Mark(ctx context.Context, dir string) (Tree, error) {
	baseline, err := mark(ctx, dir, p.Copy)
	return Tree{dir, baseline}, err
}

func mark(ctx context.Context, dir string, copyIgnored []string) (Baseline, error) {
	t := treeAt(dir)
	now, err := t.Pinned().Status(ctx, copyIgnored)
	if err != nil {
		return Baseline{}, err
	}
	b, err := t.record(ctx, now, copyIgnored)
	if err != nil {
		return Baseline{}, err
	}
	b.Nested, err = eachNested(ctx, t.Dir, now, func(name string) (Baseline, error) {
		return mark(ctx, filepath.Join(t.Dir, name), below(name, copyIgnored))
	})
	return b, err
}

// record makes a baseline of the index together with the entries of now.
func (t tree) record(ctx context.Context, now git.Status, copied []string) (Baseline, error) {
	b := Baseline{Head: now.Head, Branch: now.Branch, Copied: copied}
	scratch, err := t.ForkIndex()
	if err != nil {
		return b, err
	}
	defer os.Remove(scratch)
	g := t.Pinned().UsingIndex(scratch)
	if len(now.Entries) > 0 {
		b.Staged, _ = g.Line(ctx, "write-tree", "--missing-ok") // an index with conflicts has no tree
		if err := g.Stage(ctx, now); err != nil {
			return b, err
		}
	}
	if b.Tree, err = g.Line(ctx, "write-tree", "--missing-ok"); err != nil {
		return b, err
	}
	t.dropBaselineIndexes()
	return b, os.Rename(scratch, t.indexPath(b))
}

// A baseline has an index of its own. It spares an audit from reading unchanged files,
// and nothing that a worker stages or hides in the real index reaches it.
const baselineIndexPrefix = "okstra-baseline-"

func (t tree) indexPath(b Baseline) string { return t.path(baselineIndexPrefix + b.Tree) }

func (t tree) dropBaselineIndexes() {
	files, _ := os.ReadDir(t.gitDir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), baselineIndexPrefix) {
			_ = os.Remove(filepath.Join(t.gitDir, file.Name())) // one that stays only takes room
		}
	}
}

// against returns a runner that takes b for the index, rebuilding that if a later mark has dropped it.
func (t tree) against(ctx context.Context, b Baseline) (git.Runner, error) {
	g := t.Pinned().UsingIndex(t.indexPath(b))
	if _, err := os.Stat(t.indexPath(b)); err == nil {
		return g, nil
	}
	scratch, err := t.ForkIndex()
	if err != nil {
		return g, err
	}
	defer os.Remove(scratch)
	if err := t.Pinned().UsingIndex(scratch).Run(ctx, "read-tree", "--reset", b.Tree); err != nil {
		return g, err
	}
	return g, os.Rename(scratch, t.indexPath(b))
}

// eachNested gathers a baseline for every repository inside root.
func eachNested(ctx context.Context, root string, s git.Status, mark func(name string) (Baseline, error)) (map[string]Baseline, error) {
	names, err := treeAt(root).Submodules(ctx)
	if names = append(names, s.Paths(func(e git.Entry) bool { return e.Repo })...); err != nil || len(names) == 0 {
		return nil, err
	}
	slices.Sort(names)
	nested := map[string]Baseline{}
	for _, name := range slices.Compact(names) {
		if !disk.Exists(filepath.Join(root, name, ".git")) {
			continue
		}
		if nested[name], err = mark(name); err != nil {
			return nil, err
		}
	}
	return nested, nil
}

// below returns the patterns that reach into dir, as seen from there.
func below(dir string, patterns []string) []string {
	depth := strings.Count(dir, "/") + 1
	var inner []string
	for _, pattern := range patterns {
		if parts := strings.Split(pattern, "/"); len(parts) > depth && git.MatchesAny(dir, []string{path.Join(parts[:depth]...)}) {
			inner = append(inner, path.Join(parts[depth:]...))
		}
	}
	return inner
}
