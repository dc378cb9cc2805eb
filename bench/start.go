package main

import (
	"context"
	"time"
)

const startFactor = 3

// start measures from Enter to the last worker's own code running. For okstra that includes the first snapshot.
func (b *bench) start(ctx context.Context) ([]row, error) {
	times, err := inTurns(b.rounds*quickSamples, backendsAndFloor, func(on stage) (time.Duration, error) {
		return inSession(ctx, b, on, func(s *session) (time.Duration, error) { return s.launch(ctx, workers, "wait") })
	})
	if err != nil {
		return nil, err
	}
	return each(backends, func(on stage) row {
		return against("Command typed → all workers running", on, median(times[on]), median(times[plainTmux]), startFactor, string(plainTmux))
	}), nil
}
