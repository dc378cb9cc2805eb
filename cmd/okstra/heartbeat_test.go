package main

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

func TestASilentRunSaysWhatItIsAt(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	tasks, ref := store.Open(t.TempDir()), run.Ref{Task: "shop/bug", Type: "fix", Seq: 1}
	for name, pulse := range map[string]run.Pulse{"suite": {Passed: 412, Failed: 2}, run.LeadID: {Waiting: "npm run lint"}} {
		if err := disk.WriteJSON(tasks.Dir(ref).Pulse(name), pulse); err != nil {
			t.Fatal(err)
		}
	}
	synctest.Test(t, func(t *testing.T) {
		var said []string
		var s run.State
		h := newHeartbeat(tasks, func(format string, args ...any) { said = append(said, fmt.Sprintf(format, args...)) })
		then := func(silence time.Duration, events ...run.Event) {
			for _, event := range events {
				s = s.Apply(run.Record{At: time.Now(), Event: event})
				h.follow(s)
			}
			time.Sleep(silence) // the clock is synctest's
			synctest.Wait()
		}
		then(50*time.Second, run.Started{Setup: run.Setup{Ref: ref}}, run.DispatchStarted{Name: "a", Worker: "alpha", Step: schemas.StepExecute})
		then(70*time.Second, run.IntakeDone{}, run.DispatchStarted{Name: "suite", Worker: run.LeadID, Command: "npm test"})
		then(time.Hour, run.Halted{Status: schemas.Cancelled})
		want := "still running: alpha (execute) for 1:50; `npm test` (412 passed, 2 failed) for 1:00; waiting for a turn on this machine: npm run lint"
		if !slices.Equal(said, []string{want}) {
			t.Errorf("it said %q", said)
		}
	})
}
