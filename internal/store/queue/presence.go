package queue

import (
	"context"
	"iter"
	"slices"
	"strings"

	"okstra/internal/sys/disk"
)

// Occupy counts a task among those that work, until leave is called or the process dies. It never waits.
func Occupy(id ID) (leave func(), err error) {
	return disk.Presence(path("working")).Enter(id.Task + "\n" + id.Root)
}

// Working lists the tasks that have a lead at work, once for each such lead.
func Working() (working []ID) {
	for _, note := range slices.Sorted(slices.Values(disk.Presence(path("working")).Notes())) {
		task, root, _ := strings.Cut(note, "\n")
		working = append(working, ID{root, task})
	}
	return working
}

// Shifts yields now, and whenever a lead begins or stops working, also by being killed.
func Shifts(ctx context.Context) iter.Seq[error] { return disk.Presence(path("working")).Changes(ctx) }

// Attend says that a console is open, until leave is called or the process dies.
func Attend() (leave func(), err error) { return disk.Presence(path("consoles")).Enter("") }

// Attended reports whether any console is open.
func Attended() bool { return len(disk.Presence(path("consoles")).Notes()) > 0 }
