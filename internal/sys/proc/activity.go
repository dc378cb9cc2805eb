package proc

import (
	"os"
	"time"
)

// idleShare is the part of a core that an idle tree stays under. A waiting agent CLI's timers take a fifth of it.
const idleShare = 50

// Activity is one look at a tree: the processor time that each of its processes has had.
type Activity struct {
	at   time.Time
	used map[ID]time.Duration
}

// Activity looks at the tree now.
func (t *Tree) Activity() Activity {
	self := os.Getpid()
	a := Activity{at: time.Now(), used: map[ID]time.Duration{}}
	for _, id := range family(list(), func(p process) bool { return p.parent == self || p.session == t.root }) {
		a.used[id] = processorTime(id.PID)
	}
	return a
}

// ProcessorTime is what the tree's processes have had so far. On macOS it leaves out those that have ended.
func (t *Tree) ProcessorTime() (sum time.Duration) {
	for _, used := range t.Activity().used {
		sum += used
	}
	return sum
}

// WorkedSince reports whether a process began or ended after an earlier look, or the tree computed. With no earlier look, it did not.
func (a Activity) WorkedSince(earlier Activity) bool {
	if earlier.used == nil {
		return false
	}
	var computed time.Duration
	for id, used := range a.used {
		before, known := earlier.used[id]
		if !known {
			return true
		}
		computed += used - before
	}
	return len(a.used) != len(earlier.used) || computed > a.at.Sub(earlier.at)/idleShare
}
