package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
)

// formerKeysFile lists the keys that a renamed task has had, the first first. They go on naming it,
// since its stored reports quote them, and its branches and worktrees are named after the first.
const formerKeysFile = "former-keys"

func (s *Store) formerKeys(key string) []string {
	keys, _ := s.readText(filepath.Join(s.TaskDir(key), formerKeysFile)) // one that cannot be read names none
	return slices.DeleteFunc(strings.Fields(keys), func(former string) bool {
		group, id, _ := strings.Cut(former, "/")
		return !validName(group) || !validName(id)
	})
}

// renamed returns the task that once had a key which matches.
func (s *Store) renamed(matches func(former string) bool) (string, bool) {
	for _, key := range s.keys() {
		if slices.ContainsFunc(s.formerKeys(key), matches) {
			return key, true
		}
	}
	return "", false
}

// current returns the key that the task called key has now, which is key itself if there is no such task.
func (s *Store) current(key string) string {
	if !s.Exists(key) {
		if now, ok := s.renamed(func(former string) bool { return former == key }); ok {
			return now
		}
	}
	return key
}

func (s *Store) firstKey(key string) string { return append(s.formerKeys(key), key)[0] }

// WorktreesDir is the folder of a task's worktrees. It stays the same when the task is renamed.
func (s *Store) WorktreesDir(key string) string {
	return filepath.Join(s.Trees(), strings.TrimSuffix("stages@"+s.project, "@"), s.firstKey(key))
}

// BranchPrefix starts the names of a task's branches. It stays the same when the task is renamed.
func (s *Store) BranchPrefix(key string) string { return "okstra/" + s.firstKey(key) + "/" }

// Rename gives a task with no live run another key, and returns that in full. A bare id stays in the task's group.
func (s *Store) Rename(key, name string) (string, error) {
	if !strings.Contains(name, "/") {
		name = Group(key) + "/" + name
	}
	to, err := normalKey(name)
	if err == nil {
		err = errors.Join(s.confine(key), s.confine(to))
	}
	if err != nil {
		return "", err
	}
	err = s.exclusively(func() error {
		switch holder := s.current(to); {
		case s.Exists(to):
			return fmt.Errorf("there is a task %s already; choose another key", to)
		case holder != to && holder != key:
			return fmt.Errorf("%s is an earlier key of task %s, and still names it; choose another", to, holder)
		}
		return s.move(key, to)
	})
	if err != nil {
		return "", err
	}
	s.announce(key)
	s.spare(s.TaskDir(to))
	return to, errors.Join(s.moveConclusions(key, to), s.dropSpare(key), s.amend(to, func(*Task) error { return nil }))
}

// move takes effect with the one rename of the folder: a crash before it leaves the task as it was.
func (s *Store) move(from, to string) error {
	if err := s.requireIdle(from); err != nil {
		return err
	}
	former := strings.Join(append(s.formerKeys(from), from), "\n") + "\n"
	err := errors.Join(
		disk.WriteSynced(filepath.Join(s.TaskDir(from), formerKeysFile), []byte(former)),
		os.MkdirAll(filepath.Dir(s.TaskDir(to)), 0o755))
	if err != nil {
		return err
	}
	return os.Rename(s.TaskDir(from), s.TaskDir(to))
}
