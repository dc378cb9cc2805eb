package disk

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// A Lock is the path of a file by which processes, and goroutines, take turns. One that dies lets go.
// The file is never removed, since two could then hold a lock of the same name.
type Lock string

func (l Lock) open() *flock.Flock {
	_ = os.MkdirAll(filepath.Dir(string(l)), 0o700) // if this fails, so does the locking
	return flock.New(string(l))
}

// Try takes the lock if it is free, and else returns nil.
func (l Lock) Try() (release func(), err error) {
	lock := l.open()
	if got, err := lock.TryLock(); !got {
		return nil, err
	}
	return func() { _ = lock.Close() }, nil
}

// Taken reports whether someone has taken the lock. Unlike [Lock.Try], it never passes for the taker to another who looks.
func (l Lock) Taken() bool {
	lock := flock.New(string(l))
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// Take waits for the lock.
func (l Lock) Take(ctx context.Context) (release func(), err error) { return TakeAny(ctx, l) }

// Share waits until nobody has taken the lock, and keeps everyone from taking it.
func (l Lock) Share(ctx context.Context) (release func(), err error) {
	return await(ctx, (*flock.Flock).RLock, l)
}

// TryAny takes the first of the locks that is free, and else returns nil.
func TryAny(locks ...Lock) (release func(), err error) {
	for _, l := range locks {
		if release, err = l.Try(); release != nil || err != nil {
			break
		}
	}
	return release, err
}

// TakeAny waits for whichever of the locks comes free first.
func TakeAny(ctx context.Context, locks ...Lock) (release func(), err error) {
	if release, err = TryAny(locks...); release != nil || err != nil {
		return release, err
	}
	return await(ctx, (*flock.Flock).Lock, locks...)
}

// A wait in the kernel cannot be called off, so one that ends too late lets go at once.
func await(ctx context.Context, take func(*flock.Flock) error, locks ...Lock) (release func(), err error) {
	type outcome struct {
		lock *flock.Flock
		err  error
	}
	first, over := make(chan outcome), make(chan struct{})
	defer close(over)
	for _, l := range locks {
		go func() {
			lock := l.open()
			select {
			case first <- outcome{lock, take(lock)}:
			case <-over:
				_ = lock.Close()
			}
		}()
	}
	select {
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	case got := <-first:
		if got.err != nil {
			return nil, fmt.Errorf("lock %s: %w", got.lock.Path(), got.err)
		}
		return func() { _ = got.lock.Close() }, nil
	}
}
