package main

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"okstra/schemas"
)

const (
	runWorkers = 3
	// The batches are the analysis, one vote and the report.
	batches   = 3
	batchTime = 2 * time.Second
	runFactor = 1.05
	// verdict is on screen once the run has ended, teardown and all.
	verdict = "cause-found · completed"
)

// wholeRun measures from Enter to the report of the completed run being on screen.
func (b *bench) wholeRun(ctx context.Context) ([]row, error) {
	times, err := inTurns(b.rounds, backends, func(on stage) (time.Duration, error) {
		return inSession(ctx, b, on, func(s *session) (time.Duration, error) { return s.timeRun(ctx, runWorkers, runWorkers, batchTime) })
	})
	if err != nil {
		return nil, err
	}
	return each(backends, func(on stage) row {
		return against("A run of 3 workers, three batches of 2 s", on, median(times[on]), batches*batchTime, runFactor, "the workers' time")
	}), nil
}

// answering is the role of count workers that share findings among them, and think that long about each answer.
func answering(count, findings int, thinking time.Duration) []string {
	return []string{"answer", thinking.String(), strconv.Itoa(findings), strconv.Itoa(count)}
}

// timeRun times a run, and makes sure that it was the one meant.
func (s *session) timeRun(ctx context.Context, count, findings int, thinking time.Duration) (time.Duration, error) {
	if err := s.hire(count, answering(count, findings, thinking)...); err != nil {
		return 0, err
	}
	took, err := s.timeTo(ctx, s.runCommand(nil), verdict)
	if err != nil {
		return 0, err
	}
	report, err := s.lastReport(ctx)
	if err != nil {
		return 0, err
	}
	if report.Status != schemas.Completed || len(report.Findings) != findings {
		return 0, s.explain(fmt.Errorf("the run is %s with %d findings, and should be completed with %d", report.Status, len(report.Findings), findings))
	}
	return took, nil
}
