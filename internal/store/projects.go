package store

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
)

// projectsDir has one file for each of the operator's projects, which holds its root.
func projectsDir() string { return filepath.Join(disk.StateHome(), "projects") }

// Register notes the project among the operator's, if it has a task.
func (s *Store) Register() error {
	path := filepath.Join(projectsDir(), filepath.Base(s.Trees()))
	if disk.Text(path) == s.root+"\n" || len(s.keys()) == 0 {
		return nil
	}
	return disk.Write(path, []byte(s.root+"\n"))
}

// Projects returns the stores of the operator's projects, by root. One that has no task or is not there,
// as on a disk that is not mounted, is left out.
func Projects() []*Store {
	entries, _ := os.ReadDir(projectsDir()) // with no folder there is no project
	var projects []*Store
	for _, entry := range entries {
		s := Open(strings.TrimSuffix(disk.Text(filepath.Join(projectsDir(), entry.Name())), "\n"))
		if filepath.Base(s.Trees()) == entry.Name() && len(s.keys()) > 0 {
			projects = append(projects, s)
		}
	}
	slices.SortFunc(projects, func(a, b *Store) int { return strings.Compare(a.root, b.root) })
	return projects
}
