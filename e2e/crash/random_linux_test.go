package crash

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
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

// playAndKill plays on, and kills the first v that it sees once the journals have grown to events. The crash
// sweep stops the lead between its acts; this catches it, its launchers and its gits in the middle of one.
func (l lifecycle) playAndKill(events int, v victim) (killed bool) {
	lead := l.Start("demo", "all", "--plain", "--fast", "--yes", "--dir", l.Dir)
	ended := make(chan rig.Result)
	go func() { ended <- lead.Wait() }()
	for due := false; ; {
		select {
		case result := <-ended:
			l.t.Logf("killed %s after %d events: %t; exit code %d\n%s", v.name, events, killed, result.Code, text.Tail(result.Stderr, 600))
			return killed
		case <-time.After(2 * time.Millisecond):
		}
		if due = due || l.events() >= events; due && !killed {
			pid := v.find(lead.Pid())
			killed = pid != 0 && syscall.Kill(pid, syscall.SIGKILL) == nil
		}
	}
}

func (l lifecycle) shippedTree() string {
	origin := gittest.At(l.t, filepath.Join(l.Dir, "origin.git"))
	return origin.Git("for-each-ref", "--format=%(refname) %(tree)")
}

func TestALifecycleFinishesWhateverIsKilled(t *testing.T) {
	t.Parallel()
	const killsEach = 4
	lifecycles := 2
	if soak {
		lifecycles = 40
	}
	whole := newLifecycle(t)
	whole.play().Want(0)
	events, want := whole.events(), whole.shippedTree()
	for seed := range uint64(lifecycles) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			l, random := newLifecycle(t), rand.New(rand.NewPCG(seed, 13))
			moments := random.Perm(events)[:killsEach]
			slices.Sort(moments)
			kills := 0
			for _, moment := range moments {
				if l.playAndKill(moment+1, victims[random.IntN(len(victims))]) {
					kills++
				}
			}
			l.play().Want(0)
			if got := l.shippedTree(); got != want || len(l.gh.PRs()) != len(whole.gh.PRs()) || kills == 0 {
				t.Errorf("after %d kills there are %d pull requests, and the remote has\n%s\nwant\n%s", kills, len(l.gh.PRs()), got, want)
			}
		})
	}
}
