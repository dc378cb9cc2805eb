package phases

import (
	"fmt"
	"runtime/debug"
	"sync"
)

// A panic on any goroutine of a lead halts that run, resumably. Left alone it would
// end the process, with every other run in it and with the terminal in raw mode.

// spawn runs work beside the lead, as one of group.
func (l *Lead) spawn(group *sync.WaitGroup, work func()) {
	group.Go(func() {
		if err := contain(func() error { work(); return nil }); err != nil {
			l.stop(err)
		}
	})
}

// contain returns work's error, or its panic as one.
func contain(work func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("okstra has a bug: %v\n%s", r, debug.Stack())
		}
	}()
	return work()
}
