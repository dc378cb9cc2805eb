package main

import (
	"context"
	"time"
)

const frameFactor = 1.5

// firstFrame measures from Enter to the first words of the home screen, in a project with no tasks.
func (b *bench) firstFrame(ctx context.Context) ([]row, error) {
	type arm struct {
		on      stage
		program string
	}
	firstWords := map[string]string{"okstra": "No tasks yet", "empty": "Nothing to see"}
	arms := []arm{{onTmux, "okstra"}, {onTmux, "empty"}, {onPty, "okstra"}, {onPty, "empty"}}
	times, err := inTurns(b.rounds*quickSamples, arms, func(a arm) (time.Duration, error) {
		return inSession(ctx, b, a.on, func(s *session) (time.Duration, error) { return s.timeTo(ctx, a.program, firstWords[a.program]) })
	})
	if err != nil {
		return nil, err
	}
	return each(backends, func(on stage) row {
		return against("First frame", on, median(times[arm{on, "okstra"}]), median(times[arm{on, "empty"}]), frameFactor, "an empty Bubble Tea program")
	}), nil
}
