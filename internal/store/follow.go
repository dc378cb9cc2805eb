package store

import (
	"context"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/fsnotify/fsnotify"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
)

// Follow yields the state of a run now and after each change, until ctx ends or
// an error is yielded. A slow consumer skips to the newest state.
func (s *Store) Follow(ctx context.Context, ref run.Ref) iter.Seq2[run.State, error] {
	return func(yield func(run.State, error) bool) {
		watcher, err := disk.Watch(string(s.Dir(ref)))
		if err != nil {
			yield(run.State{}, err)
			return
		}
		defer watcher.Close()
		r := reader{store: s, ref: ref}
		var shown run.State
		var released <-chan struct{}
		for {
			state, err := r.current()
			if err != nil || state.Records != shown.Records || state.Status != shown.Status {
				if !yield(state, err) || err != nil {
					return
				}
				shown = state
			}
			if state.Led() && released == nil {
				released = s.Released(ref)
			}
			select {
			case <-watcher.Events:
			case <-watcher.Errors: // events were lost, which reading on makes good
			case <-released:
				released = nil
			case <-ctx.Done():
				return
			}
		}
	}
}

// FollowTasks yields what [Store.Tasks] returns, now and after each change, until ctx ends or an error is yielded.
func (s *Store) FollowTasks(ctx context.Context) iter.Seq2[[]Task, error] {
	return func(yield func([]Task, error) bool) {
		if _, err := os.Stat(s.path()); err != nil && (!yield(nil, nil) || !s.awaitCreation(ctx)) {
			return
		}
		watcher, err := s.watchChanges()
		if err != nil {
			yield(s.Tasks(), err)
			return
		}
		defer watcher.Close()
		awaited, ended := map[run.Ref]bool{}, make(chan run.Ref)
		for tasks := s.Tasks(); ; {
			// The watch comes before the look, so that no commit falls between the two.
			s.watchBranches(watcher, tasks)
			if tasks = s.lookAtBranches(tasks); !yield(tasks, nil) {
				return
			}
			s.awaitLeads(ctx, tasks, awaited, ended)
			select {
			case event := <-watcher.Events:
				if strings.HasPrefix(event.Name, s.path(changesDir)) {
					tasks = s.refresh(tasks, announced(event.Name))
				}
			case ref := <-ended:
				delete(awaited, ref)
				tasks = s.refresh(tasks, ref.Task)
			case <-watcher.Errors:
				tasks = s.Tasks()
			case <-ctx.Done():
				return
			}
		}
	}
}

// awaitCreation waits for the store's folder, since merely looking at a project should leave nothing in it.
// It is false if ctx ends first.
func (s *Store) awaitCreation(ctx context.Context) bool {
	_ = watchUntil(ctx, s.root, func() bool { // if this watch fails, so does the next, and says why
		_, err := os.Stat(s.path())
		return err == nil
	})
	return ctx.Err() == nil
}

// watchUntil calls done now and after each change in dir, until it is true or ctx ends. It fails only if dir cannot be watched.
func watchUntil(ctx context.Context, dir string, done func() bool) error {
	watcher, err := disk.Watch(dir)
	if err != nil {
		return err
	}
	// Closing a watcher takes the kernel some milliseconds, which nothing needs to wait for.
	defer func() { go watcher.Close() }()
	for !done() {
		select {
		case <-watcher.Events:
		case <-watcher.Errors:
		case <-ctx.Done():
			return nil
		}
	}
	return nil
}

func (s *Store) watchChanges() (*fsnotify.Watcher, error) {
	if err := errors.Join(s.prepare(), os.MkdirAll(s.path(changesDir), 0o755)); err != nil {
		return nil, err
	}
	return disk.Watch(s.path(changesDir))
}

// awaitLeads has each live run reported on ended when its lead goes, since a killed one announces nothing.
func (s *Store) awaitLeads(ctx context.Context, tasks []Task, awaited map[run.Ref]bool, ended chan<- run.Ref) {
	for _, task := range tasks {
		for _, r := range task.Runs {
			if !r.Led() || awaited[r.Ref] {
				continue
			}
			awaited[r.Ref] = true
			go func() {
				<-s.Released(r.Ref)
				select {
				case ended <- r.Ref:
				case <-ctx.Done():
				}
			}()
		}
	}
}

// refresh returns tasks with the one at key read again, and first.
func (s *Store) refresh(tasks []Task, key string) []Task {
	others := slices.DeleteFunc(slices.Clone(tasks), func(t Task) bool { return t.Key == key })
	task, err := s.Task(key)
	if err != nil || !s.Exists(key) {
		return s.Tasks()
	}
	return slices.Insert(others, 0, task)
}

// A change to a task is announced in one folder, so that a list of any length needs one watch.
const changesDir = "changes"

func (s *Store) announce(key string) {
	// With nobody watching there is no folder, and no need.
	path := s.path(changesDir, Group(key)+"+"+filepath.Base(key))
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|syscall.O_NOFOLLOW, 0o600); err == nil {
		_, _ = file.WriteString("\n")
		_ = file.Close()
	}
}

func announced(path string) string { return strings.Replace(filepath.Base(path), "+", "/", 1) }
