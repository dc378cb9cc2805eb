// Package store keeps a project's tasks and runs under .okstra.
//
//	.okstra/tasks/<group>/<id>/
//	  brief.md
//	  task.json                   a summary of each run, which the journals can rebuild
//	  runs/<task-type>/<seq>/
//	    journal.jsonl             the run itself; one process at a time holds its lock and writes
//	    prompts/  workers/  report.{json,md,html}
//	  asks/<seq>/                 a question about a report, journaled as a run is
package store

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
	"okstra/internal/text/textfile"
	"okstra/internal/workspace"
	"okstra/schemas"
)

// A Store is the .okstra folder of one project. It writes nothing until there is a task.
type Store struct {
	root string
	// project and checkout are set in a view that [Store.In] made.
	project, checkout string
	// scratch is the folder of the records of a view that [Store.Scratch] made.
	scratch string
	// trees is the name of [Store.Trees], once it is known.
	trees atomic.Pointer[string]
	// swayed has the strangers behind each conclusion that has been read.
	swayed sync.Map
}

// Open returns the store of the project at root.
func Open(root string) *Store { return &Store{root: root} }

// Root is the root of the checkout that work is done in.
func (s *Store) Root() string { return cmp.Or(s.checkout, s.root) }

// Workspace is that checkout as the maker of trees. Copied are the config's worktree.copy, where a tree is to be made or marked.
func (s *Store) Workspace(copied ...string) workspace.Project {
	return workspace.Project{Dir: s.Root(), Copy: copied}
}

func (s *Store) path(parts ...string) string {
	return filepath.Join(cmp.Or(s.scratch, filepath.Join(s.root, ".okstra")), filepath.Join(parts...))
}

// TaskDir is the folder of the task with key.
func (s *Store) TaskDir(key string) string { return s.path("tasks", key) }

// Rel returns path as seen from the project's root.
func (s *Store) Rel(path string) string {
	if rel, err := filepath.Rel(s.root, path); err == nil {
		return rel
	}
	return path
}

// prepare makes the store's folder.
func (s *Store) prepare() error {
	s.claimHome()
	return s.ignore()
}

// ignore tells git to ignore the store's folder, but for the config.
func (s *Store) ignore() error {
	ignore := s.path(".gitignore")
	if _, err := os.Lstat(ignore); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return disk.Write(ignore, []byte("*\n!config.yaml\n"))
}

// A RunDir is the folder of one run.
type RunDir string

// Dir returns the folder of a run.
func (s *Store) Dir(ref run.Ref) RunDir {
	if ref.Type == AskType {
		return RunDir(s.path("tasks", ref.Task, "asks", fmt.Sprintf("%03d", ref.Seq)))
	}
	return RunDir(s.path("tasks", ref.Task, "runs", ref.Type, fmt.Sprintf("%03d", ref.Seq)))
}

// Path returns the path of a file in the run's folder.
func (d RunDir) Path(parts ...string) string {
	return filepath.Join(string(d), filepath.Join(parts...))
}

// Report is the path of the report in format "json", "md" or "html".
func (d RunDir) Report(format string) string { return d.Path("report." + format) }

// Prompt is the path of what the dispatch called name was sent.
func (d RunDir) Prompt(name string) string { return d.Path("prompts", name+".md") }

// Workers is the folder of the workers' logs and pulses.
func (d RunDir) Workers() string { return d.Path("workers") }

// Log is the path of all that a worker has shown. It grows, and is replaced by its newer part when too long.
func (d RunDir) Log(worker string) string { return d.Path("workers", worker+".log") }

// Pulse is the path of the [run.Pulse] of a worker, or of one of the lead's commands.
func (d RunDir) Pulse(name string) string { return d.Path("workers", name+".pulse") }

func (d RunDir) journal() string { return d.Path("journal.jsonl") }
func (d RunDir) lock() string    { return d.Path("lock") }
func (d RunDir) mailbox() string { return d.Path("mailbox") }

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
