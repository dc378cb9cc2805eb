package supervisor

import (
	"os"
	"slices"
	"strings"
	"sync"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
)

// A queue has the commands that wait for their turn on the machine.
type queue struct {
	mu    sync.Mutex
	lines []string
}

// Waits shows a command as waiting for its turn, until done is called.
func (v *Supervisor) Waits(line string) (done func()) {
	line = run.DispatchStarted{Command: v.journal.Redact(line)}.Gist()
	v.requeue(func(lines []string) []string { return append(lines, line) })
	return func() {
		v.requeue(func(lines []string) []string {
			i := slices.Index(lines, line)
			return slices.Delete(lines, i, i+1)
		})
	}
}

// requeue writes the lead's pulse. That is for the screen only, so a failure is let go.
func (v *Supervisor) requeue(change func([]string) []string) {
	q, file := &v.queue, v.journal.Dir().Pulse(run.LeadID)
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.lines = change(q.lines); len(q.lines) == 0 {
		_ = os.Remove(file)
	} else {
		_ = disk.WriteJSON(file, run.Pulse{Waiting: strings.Join(q.lines, "; ")})
	}
}
