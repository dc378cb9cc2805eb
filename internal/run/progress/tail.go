package progress

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"sync"

	"okstra/internal/sys/disk"

	"github.com/fsnotify/fsnotify"
)

// Tail reads the file at path from its start, and at its end waits for more, until ctx ends
// or it is closed; then it gives [io.EOF]. A file that is cut short or replaced is read again
// from the start. A pipe or a device is read to its end like any stream.
func Tail(ctx context.Context, path string) (io.ReadCloser, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		context.AfterFunc(ctx, func() { _ = file.Close() })
		return file, nil
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	// The folder is watched, since a watch on the file would not see it replaced.
	watcher, err := disk.Watch(filepath.Dir(path))
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	return &tail{path: path, file: file, watcher: watcher, ended: ctx.Done(), stop: stop}, nil
}

type tail struct {
	path    string
	watcher *fsnotify.Watcher
	ended   <-chan struct{}
	stop    context.CancelFunc

	// reading is held by a Read, so that Close can wait for it to give up.
	reading sync.Mutex
	file    *os.File
	offset  int64
}

func (t *tail) Read(p []byte) (int, error) {
	t.reading.Lock()
	defer t.reading.Unlock()
	for {
		n, err := t.file.ReadAt(p, t.offset)
		t.offset += int64(n)
		switch {
		case n > 0 || err == nil:
			return n, nil
		case errors.Is(err, os.ErrClosed):
			return 0, io.EOF
		case !errors.Is(err, io.EOF):
			return 0, err
		case t.restart():
			return copy(p, "\n"), nil // the old content's last line must not run into the new
		}
		select {
		case <-t.watcher.Events:
		case <-t.watcher.Errors: // events were lost, which reading on makes good
		case <-t.ended:
			return 0, io.EOF
		}
	}
}

// restart goes back to the start if path now names another file, or a shorter one.
func (t *tail) restart() bool {
	now, errNow := os.Stat(t.path)
	held, errHeld := t.file.Stat()
	if errNow != nil || errHeld != nil || os.SameFile(now, held) && now.Size() >= t.offset {
		return false
	}
	file, err := os.Open(t.path)
	if err != nil {
		return false
	}
	_ = t.file.Close()
	t.file, t.offset = file, 0
	return true
}

func (t *tail) Close() error {
	t.stop()
	t.reading.Lock()
	defer t.reading.Unlock()
	return errors.Join(t.watcher.Close(), t.file.Close())
}
