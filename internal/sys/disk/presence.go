package disk

import (
	"context"
	"crypto/rand"
	"errors"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"

	"github.com/gofrs/flock"
)

// A Presence is a folder in which processes say that they are there, each in a file that it keeps locked. One that dies is gone.
type Presence string

// Enter leaves a note that stays until leave is called.
func (p Presence) Enter(note string) (leave func(), err error) {
	if err := os.MkdirAll(string(p), 0o700); err != nil {
		return nil, err
	}
	// It gets its name only once it is locked, or it could be taken for that of a dead process.
	file, err := os.CreateTemp(string(p), ".*")
	if err != nil {
		return nil, err
	}
	path := filepath.Join(string(p), rand.Text())
	leave = func() { _, _ = os.Remove(path), file.Close() }
	_, err = file.WriteString(note)
	if err = errors.Join(err, syscall.Flock(int(file.Fd()), syscall.LOCK_EX), os.Rename(file.Name(), path)); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

// Notes returns those of the processes that are there.
func (p Presence) Notes() (notes []string) {
	entries, _ := os.ReadDir(string(p)) // with no folder, nobody has come
	for _, entry := range entries {
		path := filepath.Join(string(p), entry.Name())
		file, err := os.Open(path)
		if err != nil {
			continue
		}
		switch {
		case strings.HasPrefix(entry.Name(), "."):
		case syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil:
			_ = os.Remove(path)
		default:
			notes = append(notes, Text(path))
		}
		_ = file.Close()
	}
	return notes
}

// Changes yields now, and whenever a process has come or gone, until ctx ends or it has yielded an error.
func (p Presence) Changes(ctx context.Context) iter.Seq[error] {
	return func(yield func(error) bool) {
		var awaited sync.Map
		for err := range Changes(ctx, string(p), func(name string) bool { return !strings.HasPrefix(name, ".") }) {
			entries, _ := os.ReadDir(string(p))
			for _, entry := range entries {
				if _, known := awaited.LoadOrStore(entry.Name(), true); !known && !strings.HasPrefix(entry.Name(), ".") {
					go clearAfter(filepath.Join(string(p), entry.Name()))
				}
			}
			if !yield(err) {
				return
			}
		}
	}
}

// clearAfter removes a note once its lock is free, since a process that is killed changes no file.
func clearAfter(path string) {
	lock := flock.New(path, flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if lock.RLock() == nil {
		_ = os.Remove(path)
	}
}
