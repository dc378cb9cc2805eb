package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"time"
)

const (
	floodBytes  = 100 * megabyte
	floodTarget = 60 * megabyte
	keyTarget   = 50 * time.Millisecond
	// floodLimit cuts a flood short, which then misses its targets.
	floodLimit = time.Minute
)

// The selected tile has a heavy border, with the worker's name in it.
var selectedTile = regexp.MustCompile(`┏[^┓\n]*?(w\d)`)

// flood measures the console while each worker prints as fast as it may. One flood holds many keys, so it has no rounds.
func (b *bench) flood(ctx context.Context) (rows []row, err error) {
	for _, on := range backends {
		taken, err := inSession(ctx, b, on, func(s *session) ([]row, error) { return s.weather(ctx) })
		if rows = append(rows, taken...); err != nil {
			return rows, fmt.Errorf("%s: %w", on, err)
		}
	}
	return rows, nil
}

func (s *session) weather(ctx context.Context) ([]row, error) {
	if err := s.settle(ctx, "flood", strconv.Itoa(floodBytes)); err != nil {
		return nil, err
	}
	if err := s.cue(); err != nil {
		return nil, err
	}
	var keys []time.Duration
	began, over := time.Now(), false
	for ; !over && time.Since(began) < floodLimit; over = len(s.notes("finished")) == workers {
		took, err := s.selectNext(ctx)
		if err != nil {
			return nil, err
		}
		keys = append(keys, took)
	}
	lasted := time.Since(began)
	peak := process(s.shell).peakMemory()
	if peak == 0 {
		return nil, s.explain(errors.New("the console ended in the flood"))
	}
	memory := within("Console memory while each worker floods 100 MB", s.stage, peak, floodTarget)
	if memory.detail = "the flood took " + duration(lasted); !over {
		memory.detail = "cut short after " + duration(lasted)
	}
	memory.met = memory.met && over
	p95 := percentile(keys, 95)
	return []row{memory, {
		measure: "Key → screen in that flood, p95", backend: s.stage,
		ours: duration(p95), detail: fmt.Sprintf("median %s, worst %s of %d", duration(median(keys)), duration(slices.Max(keys)), len(keys)),
		target: "≤ " + bound(keyTarget), met: over && p95 <= keyTarget,
	}}, nil
}

// selectNext returns the time from Tab to the next tile being selected on the screen.
func (s *session) selectNext(ctx context.Context) (time.Duration, error) {
	selected := selectedTile.FindStringSubmatch(s.text(columns))
	if selected == nil {
		return 0, s.explain(errors.New("no tile is selected"))
	}
	if err := pause(ctx, rand.N(pollEvery)); err != nil { // out of step with the console's frames
		return 0, err
	}
	pressed := s.press("\t")
	shown, err := s.await(ctx, "the next tile to be selected", func(screen string) bool {
		now := selectedTile.FindAllStringSubmatch(screen, -1)
		return len(now) == 1 && now[0][1] != selected[1]
	})
	return shown.Sub(pressed), err
}
