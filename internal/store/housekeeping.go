package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text/textfile"
	"okstra/schemas"
)

// requireIdle refuses a task that has a live run.
func (s *Store) requireIdle(key string) error {
	for _, ref := range append(s.refs(key), s.refsOf(key, AskType)...) {
		if s.Live(ref) {
			return run.Refuse(schemas.Blocked, "run %s is live, so nothing was changed; try again when it has ended", ref)
		}
	}
	return nil
}

// Archive hides a task with no live run from lists, or shows it again.
func (s *Store) Archive(key string, archived bool) error {
	return s.amend(key, func(t *Task) error {
		if t.Archived = archived; archived {
			return s.requireIdle(key)
		}
		return nil
	})
}

// Delete removes the folder of a task with no live run, and its conclusions from its group's context.
func (s *Store) Delete(key string) error {
	if err := errors.Join(s.confine(key), s.requireIdle(key)); err != nil {
		return err
	}
	// The folder first leaves the tasks in one step, so that a crash leaves no half of a task.
	deleted := s.path("deleted-" + rand.Text())
	if err := os.Rename(s.TaskDir(key), deleted); err != nil {
		return err
	}
	s.announce(key)
	return errors.Join(os.RemoveAll(deleted), s.moveConclusions(key, ""), s.dropSpare(key))
}

// moveConclusions files the conclusions of a task's runs under another key, or with none drops them.
func (s *Store) moveConclusions(from, to string) error {
	return s.exclusively(func() error {
		var moved []string
		err := s.editContext(from, func(lines []string) []string {
			return slices.DeleteFunc(lines, func(line string) bool {
				rest, own := strings.CutPrefix(line, "- "+from+" ")
				if own {
					moved = append(moved, "- "+to+" "+rest)
				}
				return own
			})
		})
		if err != nil || to == "" || moved == nil {
			return err
		}
		return s.editContext(to, func(lines []string) []string {
			if last := len(lines) - 1; lines[last] == "" {
				lines = lines[:last]
			}
			return append(append(lines, moved...), "")
		})
	})
}

// editContext changes the lines of the context of a task's group.
func (s *Store) editContext(key string, edit func([]string) []string) error {
	path := filepath.Join(filepath.Dir(s.TaskDir(key)), contextFile)
	return unlessUnusable(s.rewrite(path, func(data []byte) ([]byte, error) {
		before, err := textfile.Read(bytes.NewReader(data), s.Rel(path), largestKnowledge)
		after := strings.Join(edit(strings.Split(before, "\n")), "\n")
		if err != nil || after == before {
			return data, err
		}
		return textfile.EncodeLike(data, after)
	}))
}
