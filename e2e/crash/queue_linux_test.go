//go:build soak

package crash

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"okstra/e2e/internal/rig"
	"okstra/internal/list"
	"okstra/internal/run/next"
	"okstra/internal/store"
	"okstra/internal/sys/proc"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

const (
	queuedFixes = 20
	// A lead is killed this often for each task that has finished, so the kills are spread over the whole queue at any speed.
	killsPerTask = 3
	longestCalm  = 700 * time.Millisecond
	// stallLimit fails a queue in which no journal grows.
	stallLimit = 2 * time.Minute
)

// A workday is an operator with a queue of fixes, whose consoles and leads keep dying.
type workday struct {
	*rig.Project
	t      *testing.T
	random *rand.Rand
	origin gittest.Repo
	gh     ghtest.Double
	desk   *tmuxtest.Pane
	// asked has the tasks that the operator has answered. Those have left the queue, so only the operator resumes them.
	asked                   map[string]bool
	leadKills, consoleKills int
}

func newWorkday(t *testing.T) *workday {
	w := &workday{Project: rig.New(t, gittest.Files{"double.sh": "echo $1\n"}), t: t, random: seeded(t), gh: ghtest.New(t), asked: map[string]bool{}}
	w.origin = w.AddOrigin()
	w.origin.Git("config", "core.logAllRefUpdates", "always")
	bin := gittest.At(t, gittest.TempDir(t)) // the double serves one caller at a time
	bin.Write(gittest.Files{"gh": fmt.Sprintf("#!/bin/sh\nexec flock %q %q \"$@\"\n", bin.Dir, filepath.Join(w.gh.Dir, "gh"))})
	w.Env = append(w.Env, "PATH="+bin.Dir+":"+w.gh.Path())
	w.Configure("workers: [alpha, beta]\nmutation: off\nteardown: clean")
	w.Script(func(c *rig.Call) any {
		select { // long enough to be at work when its lead is killed
		case <-time.After(longestCalm):
		case <-c.Gone:
		}
		if c.Step != schemas.StepExecute {
			return rig.Raw(`{"findings": []}`)
		}
		code := fmt.Sprintf("echo $(($1 * 2 + %d * 0))\n", len(c.Worker))
		gittest.At(t, c.Dir).Write(gittest.Files{"double.sh": code, "double_test.sh": `[ "$(sh double.sh 2)" = 4 ]` + "\n"})
		return rig.Raw(`{"summary": "Double it.", "commitMessage": "fix: double it", "test": {"command": "sh double_test.sh"}}`)
	})
	w.desk = w.Tmux(200, 50).Console
	return w
}

// fix returns the command that queues half of the fixes.
func (w *workday) fix(first int, flags ...string) []string {
	args := append([]string{"fix"}, flags...)
	for n := first; n < first+queuedFixes/2; n++ {
		name := fmt.Sprintf("%d.md", n)
		gittest.At(w.t, w.Home).Write(gittest.Files{name: fmt.Sprintf("# Case %d does not double\n\ndouble.sh prints its argument.\n", n)})
		args = append(args, "--brief", filepath.Join(w.Home, name))
	}
	return args
}

func (w *workday) consoles() []proc.ID {
	return slices.DeleteFunc(proc.Carrying("HOME="+w.Home), func(id proc.ID) bool {
		args := id.Args()
		return args[0] != rig.Binary || len(args) > 1 && args[1] != "fix"
	})
}

func (w *workday) killOne(ids []proc.ID, kills *int) {
	if len(ids) > 0 && ids[w.random.IntN(len(ids))].Signal(syscall.SIGKILL) == nil {
		*kills++
	}
}

// decide answers a task that waits, or resumes one that was killed after its answer. Its lead may be killed under either command.
func (w *workday) decide(task store.Task) {
	switch step := task.Next(); {
	case step.Kind == next.Answer && (step.Run.Parked || w.random.IntN(4) == 0):
		w.asked[task.Key] = true
		w.Start("answer", task.Key, step.Question, "push")
	case step.Kind == next.Resume && w.asked[task.Key]:
		w.Start("resume", task.Key, "--detach")
	case step.Kind == next.Resume:
		if s, _ := store.Open(w.Dir).Load(step.Run.Ref); s.Reason != "" && !strings.Contains(s.Reason, "The lead ended") {
			w.t.Fatalf("%s stopped by itself: %s", s.Ref, s.Reason)
		}
	}
}

func (w *workday) tasks() []store.Task { return store.Open(w.Dir).Tasks() }

func (w *workday) liveThrough() {
	for moved, seen := time.Now(), ""; ; {
		tasks := w.tasks()
		done := len(list.Where(tasks, func(task store.Task) bool { latest, _ := task.Latest(); return latest.Finished }))
		if done == queuedFixes {
			return
		}
		if now := fmt.Sprint(list.Map(tasks, func(task store.Task) time.Time { return task.Updated })); now != seen {
			moved, seen = time.Now(), now
		} else if time.Since(moved) > stallLimit {
			w.t.Fatalf("the queue has stalled:\n%s\n%s", w.Okstra("list").Stdout, w.Okstra("queue").Stdout)
		}
		for _, task := range tasks {
			w.decide(task)
		}
		<-time.After(time.Duration(w.random.Int64N(int64(longestCalm))))
		switch act := w.random.IntN(10); {
		case act < 4 && w.leadKills < killsPerTask*(done+1):
			w.killOne(w.Leads(), &w.leadKills)
		case act == 4:
			w.killOne(w.consoles(), &w.consoleKills)
		case act == 5 && len(w.consoles()) == 0:
			w.desk.Start(rig.Binary)
		}
	}
}

func TestAQueueFinishesWhicheverConsolesAndLeadsAreKilled(t *testing.T) {
	t.Parallel()
	w := newWorkday(t)
	// One half pushes by itself, from ptys. The other has panes, and asks first.
	w.Okstra(w.fix(0, "--detach", "--action", "push", "--pr-text", "accept")...).Want(0)
	w.desk.Start(append([]string{rig.Binary}, w.fix(queuedFixes/2, "--backend", "tmux-pane")...)...)
	w.desk.WaitFor(fmt.Sprint(queuedFixes, " tasks"))
	w.liveThrough()
	t.Logf("killed %d leads and %d consoles", w.leadKills, w.consoleKills)
	if w.leadKills < queuedFixes || w.consoleKills == 0 {
		t.Error("too little was killed to show anything")
	}

	paid := map[string]int{}
	for _, c := range w.Calls() {
		paid[fmt.Sprint(c.Input.Task, " ", c.Worker, " ", c.Step)]++
	}
	for dispatch, times := range paid {
		rig.Equal(t, "dispatches of "+dispatch, times, 1)
	}
	for _, task := range w.tasks() {
		rig.Equal(t, "runs of "+task.Key, len(task.Runs), 1)
		rig.Equal(t, "the end of "+task.Key, fmt.Sprint(task.Runs[0].Status, " ", task.Runs[0].Verdict), "completed PASS")
		w.Okstra("verify", task.Key).Want(0)
		rig.Equal(t, "pushes of "+task.Key, len(strings.Fields(w.origin.Git("reflog", "--format=%H", "okstra/"+task.Key+"/fix"))), 1)
	}
	rig.Equal(t, "pull requests", len(w.gh.PRs()), queuedFixes)
	w.AwaitNoLead()
	tmuxtest.Poll(t, "every launcher to end", func() bool { return len(w.Running("_launch")) == 0 })
}
