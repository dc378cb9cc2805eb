// Package queue tests what several runs share: keys, providers' limits, and the queue.
package queue

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/store"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func TestMain(m *testing.M) { rig.Main(m) }

const analysis = "error-analysis"

// A shop is one whose analyses can be held up task by task.
type shop struct {
	*rig.Project
	t     *testing.T
	mu    sync.Mutex
	gates map[string]chan struct{}
}

func newShop(t *testing.T, settings string) *shop {
	t.Parallel()
	return openShop(t, rig.Shop(t), settings)
}

func openShop(t *testing.T, p *rig.Project, settings string) *shop {
	s := &shop{Project: p, t: t, gates: map[string]chan struct{}{}}
	s.Configure("workers: [alpha, beta]\n" + settings)
	s.hold(rig.Diagnose)
	return s
}

// hold has each analysis wait until its task is let through.
func (s *shop) hold(script func(*rig.Call) any) {
	s.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepAnalyse {
			select {
			case <-s.gate(c.Input.Task):
			case <-c.Gone:
			}
		}
		return script(c)
	})
}

func (s *shop) gate(task string) chan struct{} {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.gates[task] == nil {
		s.gates[task] = make(chan struct{})
	}
	return s.gates[task]
}

func (s *shop) let(ids ...string) {
	for _, id := range ids {
		close(s.gate("default/" + id))
	}
}

// analysed lists the ids of the tasks whose analyses have begun, in order.
func (s *shop) analysed() (ids []string) {
	for _, c := range s.Calls(schemas.StepAnalyse) {
		if c.Worker == "alpha" {
			ids = append(ids, filepath.Base(c.Input.Task))
		}
	}
	return ids
}

func (s *shop) awaitAnalyses(n int) {
	s.t.Helper()
	tmuxtest.Poll(s.t, fmt.Sprint(n, " analyses"), func() bool { return len(s.analysed()) >= n })
}

// limitClaude puts a claude on the PATH that is out of its allowance until a time.
func (s *shop) limitClaude(until time.Time) {
	s.program("claude", fmt.Sprintf(`echo '{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":%d}}'
echo '{"type":"result","is_error":true,"api_error_status":429,"result":"You have hit your usage limit"}'
exit 1`, until.Unix()))
}

// briefs returns the flags that give a brief with each of titles, which become the tasks' ids.
func (s *shop) briefs(titles ...string) (flags []string) {
	for _, title := range titles {
		gittest.At(s.t, s.Home).Write(gittest.Files{title + ".md": "# " + title + "\n\nIt breaks.\n"})
		flags = append(flags, "--brief", filepath.Join(s.Home, title+".md"))
	}
	return flags
}

// batch is the command line that queues an analysis for each of titles, which spaces set apart.
func (s *shop) batch(titles string, flags ...string) []string {
	return slices.Concat([]string{"run", analysis}, s.briefs(strings.Fields(titles)...), flags)
}

func (s *shop) enqueue(titles string, flags ...string) {
	s.t.Helper()
	s.Okstra(s.batch(titles, append(flags, "--detach")...)...).Want(0)
}

// queue lists the ids as `okstra queue` does: those that work with a star, and then those that wait.
func (s *shop) queue() string {
	s.t.Helper()
	var listed []struct {
		Task     string
		Position int
	}
	if err := json.Unmarshal([]byte(s.Okstra("queue", "--json").Want(0).Stdout), &listed); err != nil {
		s.t.Fatal(err)
	}
	var ids []string
	for _, task := range listed {
		if ids = append(ids, filepath.Base(task.Task)); task.Position == 0 {
			ids[len(ids)-1] += "*"
		}
	}
	return strings.Join(ids, " ")
}

// awaitStatus only reads, so that what it waits for is not its own doing.
func (s *shop) awaitStatus(id string, want schemas.Status) {
	s.t.Helper()
	tmuxtest.Poll(s.t, id+" to be "+string(want), func() bool {
		task, _ := store.Open(s.Dir).Task("default/" + id)
		latest, _ := task.Latest()
		return latest.Status == want && (latest.Finished || want != schemas.Completed)
	})
}

// program puts a shell script on the PATH.
func (s *shop) program(name, script string) {
	gittest.At(s.t, s.Home).Write(gittest.Files{"bin/" + name: "#!/bin/sh\n" + script + "\n"})
	s.Env = append(s.Env, "PATH="+filepath.Join(s.Home, "bin")+":"+os.Getenv("PATH"))
}
