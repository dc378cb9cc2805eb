package git

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A Baseline is a worktree's state at one moment, which an audit compares it with.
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

// A tree is a worktree whose repository is named outright, so that git never takes one further up for it.
type tree struct {
	runner
	gitDir string
}

func treeAt(dir, gitDir string) tree {
	return tree{runner{dir: dir}.offline().with("GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir), gitDir}
}

func standalone(dir string) tree { return treeAt(dir, filepath.Join(dir, ".git")) }

// openTree also follows the .git file of a linked worktree or a submodule.
func openTree(dir string) tree {
	dir = resolved(dir)
	pointer, _ := os.ReadFile(filepath.Join(dir, ".git"))
	gitDir, linked := strings.CutPrefix(strings.TrimRight(string(pointer), "\r\n"), "gitdir: ")
	switch {
	case !linked:
		return standalone(dir)
	case !filepath.IsAbs(gitDir):
		gitDir = filepath.Join(dir, gitDir)
	}
	return treeAt(dir, gitDir)
}

// Mark records the present state of the worktree at dir. It changes neither its files nor its index.
func Mark(ctx context.Context, dir string, copyIgnored []string) (Baseline, error) {
	t := openTree(dir)
	now, err := t.status(ctx, copyIgnored)
	if err != nil {
		return Baseline{}, err
	}
	b, err := t.record(ctx, now, copyIgnored)
	if err != nil {
		return Baseline{}, err
	}
	b.Nested, err = eachNested(ctx, t.dir, now, func(name string) (Baseline, error) {
		return Mark(ctx, filepath.Join(t.dir, name), below(name, copyIgnored))
	})
	return b, err
}

// record makes a baseline of the index together with the entries of now.
func (t tree) record(ctx context.Context, now status, copied []string) (Baseline, error) {
	b := Baseline{Head: now.head, Branch: now.branch, Copied: copied}
	scratch, err := t.forkIndex()
	if err != nil {
		return b, err
	}
	defer os.Remove(scratch)
	g := t.usingIndex(scratch)
	if len(now.entries) > 0 {
		b.Staged, _ = g.line(ctx, "write-tree", "--missing-ok") // an index with conflicts has no tree
		if err := g.stage(ctx, now); err != nil {
			return b, err
		}
	}
	if b.Tree, err = g.line(ctx, "write-tree", "--missing-ok"); err != nil {
		return b, err
	}
	t.dropBaselineIndexes()
	return b, t.keepIndex(scratch, b)
}

// A baseline has an index of its own. It spares an audit from reading unchanged files,
// and nothing that a worker stages or hides in the real index reaches it.
const baselineIndexPrefix = "okstra-baseline-"

func (t tree) indexPath(b Baseline) string {
	return filepath.Join(t.gitDir, baselineIndexPrefix+b.Tree)
}

func (t tree) keepIndex(scratch string, b Baseline) error { return os.Rename(scratch, t.indexPath(b)) }

func (t tree) dropBaselineIndexes() {
	files, _ := os.ReadDir(t.gitDir)
	for _, file := range files {
		if strings.HasPrefix(file.Name(), baselineIndexPrefix) {
			_ = os.Remove(filepath.Join(t.gitDir, file.Name())) // one that stays only takes room
		}
	}
}

// against returns a runner that takes b for the index, rebuilding that if a later mark has dropped it.
func (t tree) against(ctx context.Context, b Baseline) (runner, error) {
	g := t.usingIndex(t.indexPath(b))
	if _, err := os.Stat(t.indexPath(b)); err == nil {
		return g, nil
	}
	scratch, err := t.forkIndex()
	if err != nil {
		return g, err
	}
	defer os.Remove(scratch)
	if err := t.usingIndex(scratch).run(ctx, "read-tree", "--reset", b.Tree); err != nil {
		return g, err
	}
	return g, t.keepIndex(scratch, b)
}

// forkIndex returns the path of a copy of the index. The copy keeps its time, by which git knows which entries to doubt.
func (t tree) forkIndex() (string, error) {
	index, fork := filepath.Join(t.gitDir, "index"), filepath.Join(t.gitDir, "okstra-index-"+rand.Text())
	info, err := os.Stat(index)
	if errors.Is(err, fs.ErrNotExist) {
		return fork, nil // git takes a missing index for an empty one
	}
	if err == nil {
		err = copyFile(index, fork, info)
	}
	if err != nil {
		return "", fmt.Errorf("copy the index of %s: %w", t.dir, err)
	}
	return fork, os.Chtimes(fork, info.ModTime(), info.ModTime())
}

// eachNested gathers a baseline for every repository inside root.
func eachNested(ctx context.Context, root string, s status, mark func(name string) (Baseline, error)) (map[string]Baseline, error) {
	names, err := submodules(ctx, root)
	if names = append(names, s.paths(func(e entry) bool { return e.repo })...); err != nil || len(names) == 0 {
		return nil, err
	}
	slices.Sort(names)
	nested := map[string]Baseline{}
	for _, name := range slices.Compact(names) {
		if _, err := os.Lstat(filepath.Join(root, name, ".git")); err != nil {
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
		if parts := strings.Split(pattern, "/"); len(parts) > depth && matchesAny(dir, []string{path.Join(parts[:depth]...)}) {
			inner = append(inner, path.Join(parts[depth:]...))
		}
	}
	return inner
}
