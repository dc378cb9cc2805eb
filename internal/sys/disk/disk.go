// Package disk holds the few file habits that every part shares: writes that
// are whole or absent, and the folders outside a project that belong to okstra.
package disk

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/fsnotify/fsnotify"
)

// Write replaces path with data in one step, making its folder if needed.
// A reader sees the old content or the new, never a part.
func Write(path string, data []byte) error { return replace(path, data, false) }

// WriteSynced is Write for content that must also outlast a power cut.
func WriteSynced(path string, data []byte) error { return replace(path, data, true) }

// WriteJSON is Write for a value, indented for people to read.
func WriteJSON(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return fmt.Errorf("encode %s: %w", path, err)
	}
	return Write(path, append(data, '\n'))
}

// Copy is Write for the content of another file, and gives the copy that file's time.
func Copy(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err == nil {
		err = Write(to, content)
	}
	if err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// ReadJSON decodes the file at path. A missing file is [os.ErrNotExist].
func ReadJSON[T any](path string) (T, error) {
	var value T
	data, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("read %s: %w", path, err)
	}
	return value, nil
}

func replace(path string, data []byte, synced bool) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, "."+filepath.Base(path)+".*")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil && synced {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return fmt.Errorf("write %s: %w", path, err)
	}
	return nil
}

// ConfigHome is the folder of the operator's own config.
func ConfigHome() string { return xdg("XDG_CONFIG_HOME", ".config") }

// StateHome is the folder of what must stay outside a project: worktrees, trust, hand-offs to launchers.
func StateHome() string { return xdg("XDG_STATE_HOME", ".local/state") }

func xdg(variable, belowHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return filepath.Join(dir, "okstra")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		home = standInHome()
	}
	return filepath.Join(home, belowHome, "okstra")
}

// standInHome serves where HOME is not set. Its name can be guessed, and a config there could
// name commands, so a folder that anyone else may have written to is not used.
var standInHome = sync.OnceValue(func() string {
	dir := filepath.Join(os.TempDir(), fmt.Sprintf("okstra-%d", os.Getuid()))
	_ = os.Mkdir(dir, 0o700)
	if info, err := os.Lstat(dir); err == nil && info.Mode() == os.ModeDir|0o700 && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid() {
		return dir
	}
	return dir + "-" + rand.Text()
})

// Full reports whether err comes of a full disk or a spent quota.
func Full(err error) bool { return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) }

// Room returns an error if a small file cannot be written in dir.
func Room(dir string) error {
	path := filepath.Join(dir, ".room")
	defer os.Remove(path)
	return Write(path, make([]byte, 64<<10))
}

// Watch returns a watcher of the files in dir, which the caller closes.
func Watch(dir string) (*fsnotify.Watcher, error) {
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		if err = watcher.Add(dir); err != nil {
			_ = watcher.Close()
		}
	}
	if err != nil {
		return nil, fmt.Errorf("watch %s: %w", dir, err)
	}
	return watcher, nil
}

// Changes yields now, and after each change to a file in dir whose name matters, until ctx ends. It makes dir if need be.
// If that cannot be watched, it yields the error and no more.
func Changes(ctx context.Context, dir string, matters func(name string) bool) iter.Seq[error] {
	return func(yield func(error) bool) {
		_ = os.MkdirAll(dir, 0o700) // if this fails, so does the watch
		watcher, err := Watch(dir)
		if err != nil {
			yield(err)
			return
		}
		defer watcher.Close()
		for changed := true; !changed || yield(nil); {
			select {
			case event := <-watcher.Events:
				changed = matters(filepath.Base(event.Name))
			case <-watcher.Errors: // events were lost
				changed = true
			case <-ctx.Done():
				return
			}
		}
	}
}
