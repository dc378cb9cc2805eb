package main

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"okstra/internal/report"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

// A run that is followed in plain mode gets a line after this long without a checkpoint.
const longestSilence = time.Minute

// A heartbeat says now and then what runs are still at.
type heartbeat struct {
	tasks *store.Store
	say   func(format string, args ...any)

	mu   sync.Mutex
	runs map[run.Ref]*followed
}

type followed struct {
	state run.State
	timer *time.Timer
}

func newHeartbeat(tasks *store.Store, say func(string, ...any)) *heartbeat {
	return &heartbeat{tasks: tasks, say: say, runs: map[run.Ref]*followed{}}
}

// follow takes a run's latest state.
func (h *heartbeat) follow(s run.State) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f := h.runs[s.Ref]
	switch {
	case f == nil:
		f = &followed{}
		f.timer, h.runs[s.Ref] = time.AfterFunc(longestSilence, func() { h.beat(f) }), f
	case len(s.Feed) > len(f.state.Feed):
		f.timer.Reset(longestSilence)
	}
	if f.state = s; s.Status != schemas.Running {
		f.timer.Stop()
		delete(h.runs, s.Ref)
	}
}

func (h *heartbeat) beat(f *followed) {
	h.mu.Lock()
	defer h.mu.Unlock()
	s := f.state
	if s.Status != schemas.Running {
		return
	}
	f.timer.Reset(longestSilence)
	dir, parts := h.tasks.Dir(s.Ref), []string(nil)
	for _, d := range s.Dispatches {
		switch took := report.Stopwatch(time.Since(d.Started)); {
		case !d.Running():
		case d.Worker == run.LeadID:
			parts = append(parts, fmt.Sprintf("%s for %s", pulseOf(dir, d.PulseName()).WithTests("`"+d.Gist()+"`"), took))
		default:
			parts = append(parts, fmt.Sprintf("%s (%s) for %s", d.Worker, d.Step, took))
		}
	}
	if waiting := pulseOf(dir, run.LeadID).Waiting; waiting != "" {
		parts = append(parts, "waiting for a turn on this machine: "+waiting)
	}
	if parts == nil {
		parts = []string{string(s.Phase)}
	}
	h.say("still running: %s", strings.Join(parts, "; "))
}

func pulseOf(dir store.RunDir, name string) run.Pulse {
	pulse, _ := disk.ReadJSON[run.Pulse](dir.Pulse(name)) // there may be none
	return pulse
}
