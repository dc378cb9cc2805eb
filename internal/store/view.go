package store

import (
	"path/filepath"
	"slices"
	"strings"
)

// In returns the store for work in another project, whose checkout is at root. The tasks stay where they are;
// [Store.Root] and [Store.WorktreesDir] become that project's.
func (s *Store) In(project, root string) *Store {
	view := &Store{root: s.root, project: project, checkout: root}
	view.trees.Store(s.trees.Load())
	return view
}

// Project names the project that [Store.In] was given, and is empty for the tasks' own.
func (s *Store) Project() string { return s.project }

// HasWorktrees reports whether a task has a worktree in any project.
func (s *Store) HasWorktrees(key string) bool {
	return slices.ContainsFunc(subfolders(s.Trees()), func(name string) bool {
		return strings.HasPrefix(name, "stages") && len(subfolders(filepath.Join(s.Trees(), name, s.firstKey(key)))) > 0
	})
}
