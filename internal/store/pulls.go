package store

import (
	"context"
	"io/fs"
	"path/filepath"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
)

// EditWatch changes what is known of a task's pull requests.
func (s *Store) EditWatch(key string, change func(*run.Watch)) error {
	if !s.Exists(key) {
		return &fs.PathError{Op: "open", Path: s.TaskDir(key), Err: fs.ErrNotExist}
	}
	return s.amend(key, func(t *Task) error {
		change(&t.Watch)
		return nil
	})
}

// AwaitTask calls done with a task now and after each change, until it is true, the task is gone, or ctx ends.
func (s *Store) AwaitTask(ctx context.Context, key string, done func(Task) bool) {
	err := watchUntil(ctx, s.TaskDir(key), func() bool {
		task, _ := s.Task(key) // one that cannot be read has nothing in it
		return done(task) || !s.Exists(key)
	})
	if err != nil && s.Exists(key) {
		<-ctx.Done()
	}
}

// FollowerLock is held by the one process that follows a task's pull requests.
func (s *Store) FollowerLock(key string) disk.Lock {
	return disk.Lock(filepath.Join(s.TaskDir(key), ".follow.lock"))
}
