// Package panics turns a panic into an error. Left alone, a panic on any goroutine of a lead
// would end the process, with every other run in it and with the terminal in raw mode.
package panics

import (
	"fmt"
	"runtime/debug"
	"sync"
)

// Go runs work as one of group, and hands its panic to stop.
func Go(group *sync.WaitGroup, stop func(error), work func()) {
	group.Go(func() {
		if err := Call(func() error { work(); return nil }); err != nil {
			stop(err)
		}
	})
}

// Call returns work's error, or its panic as one.
func Call(work func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("okstra has a bug: %v\n%s", r, debug.Stack())
		}
	}()
	return work()
}
