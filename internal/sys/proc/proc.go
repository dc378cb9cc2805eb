// Package proc ends process trees, and nothing else. A process is known by its
// pid and its time of birth together, so a reused pid is never taken for it.
package proc

import (
	"os"
	"slices"
	"syscall"
	"time"
)

const (
	// termGrace is how long a process may take over SIGTERM before it gets SIGKILL.
	termGrace = 2 * time.Second
	// killGrace gives up on a process that even SIGKILL does not end: stuck in the kernel, or another user's.
	killGrace = 2 * time.Second
	// recheck paces the looks at a dying tree. No event tells of the death of another's child.
	recheck = 20 * time.Millisecond
)

// An ID names one process for good.
type ID struct {
	PID  int   `json:"pid"`
	Born int64 `json:"born"`
}

type process struct {
	ID
	parent, session int
}

// Self returns the ID of this process.
func Self() ID {
	self, _ := inspect(os.Getpid())
	return self.ID
}

// Alive reports whether the process still runs.
func (id ID) Alive() bool {
	now, ok := inspect(id.PID)
	return ok && id.PID > 1 && now.ID == id
}

// Signal sends sig to the process, unless it has ended.
func (id ID) Signal(sig syscall.Signal) error {
	// On Linux the handle pins the process, so nothing can change between the check and the signal.
	handle, err := os.FindProcess(id.PID)
	if err != nil {
		return err
	}
	defer handle.Release() //nolint:errcheck // it only closes the handle
	if !id.Alive() {
		return os.ErrProcessDone
	}
	return handle.Signal(sig)
}

// Sweep ends the processes whose environment holds marker, given as NAME=value, the sessions that those lead, and their descendants.
func Sweep(marker string) {
	end(func(p process) bool {
		return carries(p.PID, marker) || (p.session != p.PID && carries(p.session, marker))
	}, nil)
}

// Carrying returns the processes whose environment holds marker.
func Carrying(marker string) (ids []ID) {
	for _, p := range list() {
		if carries(p.PID, marker) {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

func carries(pid int, marker string) bool { return slices.Contains(environ(pid), marker) }

// end ends the processes that are ours and their descendants, politely at first.
// If gone is not nil, it alone says when none is left.
func end(ours func(process) bool, gone <-chan struct{}) {
	began := time.Now()
	// A child stays known after its parent's death has cut it from the tree.
	known := map[ID]bool{}
	for time.Since(began) < termGrace+killGrace {
		victims := family(list(), func(p process) bool { return known[p.ID] || ours(p) })
		if len(victims) == 0 && gone == nil {
			return
		}
		for _, id := range victims {
			if time.Since(began) >= termGrace {
				_ = id.Signal(syscall.SIGKILL)
			} else if !known[id] {
				_ = id.Signal(syscall.SIGTERM)
				_ = id.Signal(syscall.SIGCONT)
			}
			known[id] = true
		}
		select {
		case <-gone:
			return
		case <-time.After(recheck):
		}
	}
}

// family returns the roots among all and their descendants, never this process.
func family(all []process, isRoot func(process) bool) []ID {
	self := os.Getpid()
	children := map[int][]ID{}
	var members []ID
	for _, p := range all {
		switch {
		case p.PID == self:
		case isRoot(p):
			members = append(members, p.ID)
		default:
			children[p.parent] = append(children[p.parent], p.ID)
		}
	}
	for i := 0; i < len(members); i++ {
		members = append(members, children[members[i].PID]...)
	}
	return members
}
