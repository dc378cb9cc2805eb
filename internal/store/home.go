package store

import (
	"path/filepath"
	"strings"
)

// Here returns where a tree that a journal names is now. That is elsewhere for a copy of the project, or with another state folder.
func (s *Store) Here(dir string) string {
	const marker = "/okstra/worktrees/"
	at := strings.LastIndex(dir, marker)
	if at < 0 || strings.HasPrefix(dir, s.Trees()+"/") {
		return dir
	}
	_, inner, _ := strings.Cut(dir[at+len(marker):], "/")
	return filepath.Join(s.Trees(), inner)
}
