package provider

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/fsnotify/fsnotify"

	"okstra/internal/sys/disk"
)

const largestLogin = 1 << 20

// Logins are the operator's login files, each with the copy that a confined worker has.
// A refresh may void the token before it, so it must reach the operator and the other workers at once.
type Logins []*login

type login struct {
	real, private string
	// agreed is what both last held.
	agreed []byte
}

func (all *Logins) add(operators, private string) error {
	if !isFile(operators) {
		return nil
	}
	l := &login{real: disk.Resolved(operators), private: private}
	l.agreed, _ = os.ReadFile(operators) // the CLI could not have read it either
	*all = append(*all, l)
	return os.WriteFile(private, l.agreed, 0o600)
}

// Share keeps each pair the same until stop is called. The copies lie in scratch, out of which no link of the worker's is followed.
func (all Logins) Share(scratch string) (stop func() error, err error) {
	if len(all) == 0 {
		return func() error { return nil }, nil
	}
	root, err := os.OpenRoot(scratch)
	if err != nil {
		return nil, err
	}
	even := func() (err error) {
		for _, l := range all {
			err = errors.Join(err, l.even(root))
		}
		return err
	}
	done, unwatch := make(chan struct{}), func() error { return nil }
	if watcher, err := fsnotify.NewWatcher(); err != nil { // then a login goes back when the worker ends
		close(done)
	} else {
		for _, l := range all {
			_, _ = watcher.Add(filepath.Dir(l.real)), watcher.Add(filepath.Dir(l.private))
		}
		unwatch = watcher.Close
		go func() {
			defer close(done)
			for open := true; open; {
				_ = even() // the last time reports
				select {
				case _, open = <-watcher.Events:
				case _, open = <-watcher.Errors:
				}
			}
		}()
	}
	return func() error {
		defer root.Close()
		_ = unwatch()
		<-done
		return even()
	}, nil
}

// even passes a change on. Of two, the later holds, as it would in one file. Neither a half-written file nor a deletion is one.
func (l *login) even(root *os.Root) error {
	inner := strings.TrimPrefix(l.private, root.Name()+"/")
	theirs, theirTime := readLogin(os.OpenFile, l.real)
	ours, ourTime := readLogin(root.OpenFile, inner)
	changed := func(content []byte) bool { return content != nil && !bytes.Equal(content, l.agreed) }
	switch {
	case theirs == nil: // the operator has logged out, or is writing it
	case changed(ours) && (!changed(theirs) || ourTime.After(theirTime)):
		if err := disk.WriteSynced(l.real, ours); err != nil {
			return fmt.Errorf("keep its refreshed login: %w", err)
		}
		l.agreed = ours
	case changed(theirs) && ours != nil:
		next := inner + "." + rand.Text()
		if root.WriteFile(next, theirs, 0o600) == nil && root.Rename(next, inner) == nil {
			l.agreed = theirs
		}
	}
	return nil
}

func readLogin(open func(string, int, os.FileMode) (*os.File, error), name string) ([]byte, time.Time) {
	file, err := open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, time.Time{}
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestLogin {
		return nil, time.Time{}
	}
	content, err := io.ReadAll(file)
	if err != nil || len(content) == 0 || content[0] == '{' && !json.Valid(content) {
		return nil, time.Time{}
	}
	return content, info.ModTime()
}
