package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"time"
)

const (
	latencyTarget = 25 * time.Millisecond
	// lateness is how long after the last line the screen is still recorded.
	lateness = time.Second
)

// A token is random, so a half-drawn screen cannot spell one by chance.
var token = regexp.MustCompile(`#[0-9a-f]{8}`)

// latency measures from a worker's write to its line being on the operator's screen.
func (b *bench) latency(ctx context.Context) ([]row, error) {
	trials, err := inTurns(b.rounds, backendsAndFloor, func(on stage) ([]time.Duration, error) {
		return inSession(ctx, b, on, func(s *session) ([]time.Duration, error) { return s.lineLatencies(ctx) })
	})
	if err != nil {
		return nil, err
	}
	floor := slices.Concat(trials[plainTmux]...)
	return each(backends, func(on stage) row {
		ours := slices.Concat(trials[on]...)
		p95 := percentile(ours, 95)
		return row{
			measure: "A line printed → in its tile, p95, at 5 lines/s each", backend: on,
			ours: duration(p95), detail: spread(ours), floor: duration(percentile(floor, 95)),
			target: "≤ " + bound(latencyTarget), met: p95 <= latencyTarget && !slices.Contains(ours, never),
		}
	}), nil
}

func (s *session) lineLatencies(ctx context.Context) (latencies []time.Duration, err error) {
	if err := s.settle(ctx, "talk", "3s"); err != nil {
		return nil, err
	}
	// The workers' own panes are to the right of the console, and show each line sooner than its tile does.
	width := columns
	if s.stage == onTmux {
		if width, err = s.firstPane(ctx, "pane_width"); err != nil {
			return nil, err
		}
	}
	if err := s.talk(ctx); err != nil {
		return nil, err
	}
	if err := pause(ctx, lateness); err != nil {
		return nil, err
	}
	shown := s.sightings(width)
	return each(s.notes("printed"), func(printed note) time.Duration {
		if at, ok := shown[printed.word]; ok {
			return at.Sub(printed.at)
		}
		return never
	}), nil
}

// sightings replays the recording, and returns when each token was first in the first width columns.
func (t *terminal) sightings(width int) map[string]time.Time {
	first := map[string]time.Time{}
	for t.advance() {
		for _, word := range token.FindAllString(t.text(width), -1) {
			if _, seen := first[word]; !seen {
				first[word] = t.shown
			}
		}
	}
	return first
}

func spread(latencies []time.Duration) string {
	shown := slices.DeleteFunc(slices.Clone(latencies), func(d time.Duration) bool { return d == never })
	return fmt.Sprintf("median %s, %d of %d missed", duration(median(latencies)), len(latencies)-len(shown), len(latencies))
}
