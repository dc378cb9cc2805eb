package crash

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/text"
)

// A victim is a kind of process to kill, known by its command line.
type victim struct {
	name string
	is   func(argv []string) bool
}

var victims = []victim{
	{"the lead", func(argv []string) bool { return argv[0] == rig.Binary && slices.Contains(argv, "demo") }},
	{"a launcher", func(argv []string) bool { return slices.Contains(argv, "_launch") }},
	{"git", func(argv []string) bool {
		return filepath.Base(argv[0]) == "git" && slices.Contains(argv, "--no-pager")
	}},
}

// find returns a descendant of pid, or pid itself, that is a v. It is 0 when there is none.
func (v victim) find(pid int) int {
	line, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // a process may end at any time
	if v.is(strings.Split(string(line), "\x00")) {
		return pid
	}
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(word)
			if found := v.find(child); found != 0 {
				return found
			}
		}
	}
	return 0
}

// A counter counts a lifecycle's events. It reads only the journals that have changed, since it is asked very often.
type counter map[string]struct{ size, events int }

func (c counter) events(l lifecycle) (total int) {
	for _, path := range l.files("journal.jsonl") {
		if info, err := os.Stat(path); err == nil && int(info.Size()) != c[path].size {
			journal, _ := os.ReadFile(path)
			c[path] = struct{ size, events int }{len(journal), bytes.Count(journal, []byte("\n"))}
		}
		total += c[path].events
	}
	return total
}

// playAndKill plays on, and kills the first v that it sees once the journals have grown to events. The crash
// sweep stops the lead between its acts; this catches it, its launchers and its gits in the middle of one.
func (l lifecycle) playAndKill(events int, v victim) (killed bool) {
	lead := l.Start("demo", road, "--plain", "--fast", "--yes", "--dir", l.Dir)
	ended := make(chan rig.Result)
	go func() { ended <- lead.Wait() }()
	look := time.NewTicker(4 * time.Millisecond)
	defer look.Stop()
	for due, count := false, (counter{}); ; {
		select {
		case result := <-ended:
			l.t.Logf("killed %s after %d events: %t; exit code %d\n%s", v.name, events, killed, result.Code, text.Tail(result.Stderr, 600))
			return killed
		case <-look.C:
		}
		if due = due || count.events(l) >= events; due && !killed {
			look.Reset(2 * time.Millisecond) // a git lives no longer
			pid := v.find(lead.Pid())
			if killed = pid != 0 && syscall.Kill(pid, syscall.SIGKILL) == nil; killed {
				look.Stop()
			}
		}
	}
}

func TestALifecycleFinishesWhateverIsKilled(t *testing.T) {
	t.Parallel()
	const killsEach = 4
	lifecycles := 2
	if soak {
		lifecycles = 40
	}
	whole, events := historyOf(t, road), 0
	for _, run := range whole.runs {
		events += len(run.events)
	}
	for n := range lifecycles {
		t.Run(fmt.Sprint("lifecycle ", n), func(t *testing.T) {
			t.Parallel()
			l, random := newLifecycle(t, road), seeded(t)
			moments := random.Perm(events)[:killsEach]
			slices.Sort(moments)
			kills := 0
			for _, moment := range moments {
				if l.playAndKill(moment+1, victims[random.IntN(len(victims))]) {
					kills++
				}
			}
			l.play().Want(0)
			if got := l.shippedTree(); got != whole.shipped || len(l.gh.PRs()) != len(whole.ending.PullRequests) || kills == 0 {
				t.Errorf("after %d kills there are %d pull requests, and the remote has\n%s\nwant\n%s", kills, len(l.gh.PRs()), got, whole.shipped)
			}
		})
	}
}
