package disk

import (
	"fmt"

	"github.com/fsnotify/fsnotify"
)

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
