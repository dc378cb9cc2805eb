package main

import (
	"context"
	"time"
)

const fewFindings, manyFindings = 50, 500

// findings measures how a run grows with its findings, when the workers answer at once.
func (b *bench) findings(ctx context.Context) ([]row, error) {
	type arm struct {
		on       stage
		findings int
	}
	arms := []arm{{onTmux, fewFindings}, {onTmux, manyFindings}, {onPty, fewFindings}, {onPty, manyFindings}}
	times, err := inTurns(b.rounds, arms, func(a arm) (time.Duration, error) {
		return inSession(ctx, b, a.on, func(s *session) (time.Duration, error) { return s.timeRun(ctx, workers, a.findings, 0) })
	})
	if err != nil {
		return nil, err
	}
	return each(backends, func(on stage) row {
		many, few := median(times[arm{on, manyFindings}]), median(times[arm{on, fewFindings}])
		return against("A run with 500 findings", on, many, few, manyFindings/fewFindings, "a run with 50")
	}), nil
}
