package main

import (
	"context"
	"fmt"
	"slices"
	"time"
)

// The targets are in percent of one core.
const (
	silentTarget  = 1
	talkingTarget = 10
	// cpuWindow is whole seconds, to hold its fair share of the ticks of the clocks on screen.
	cpuWindow = 4 * time.Second
)

type usage struct {
	silent, talking float64
	forks           int
}

// cpu measures the console, the launchers and the tmux server, with silent workers and then with talking ones.
func (b *bench) cpu(ctx context.Context) ([]row, error) {
	trials, err := inTurns(b.rounds, backendsAndFloor, func(on stage) (usage, error) {
		return inSession(ctx, b, on, func(s *session) (usage, error) { return s.usage(ctx) })
	})
	if err != nil {
		return nil, err
	}
	overall := func(on stage) usage {
		return usage{
			silent:  median(each(trials[on], func(u usage) float64 { return u.silent })),
			talking: median(each(trials[on], func(u usage) float64 { return u.talking })),
			forks:   slices.Max(each(trials[on], func(u usage) int { return u.forks })),
		}
	}
	silent := func(u usage) string { return fmt.Sprintf("%.2f %%, %d forks", u.silent, u.forks) }
	talking := func(u usage) string { return fmt.Sprintf("%.1f %%", u.talking) }
	var rows []row
	for _, on := range backends {
		ours, floor := overall(on), overall(plainTmux)
		rows = append(rows, row{
			measure: "CPU of console, launchers and tmux, silent workers", backend: on, ours: silent(ours), floor: silent(floor),
			target: fmt.Sprintf("≤ %d %%, no forks", silentTarget), met: ours.silent <= silentTarget && ours.forks == 0,
		}, row{
			measure: "CPU of console, launchers and tmux, 5 lines/s each", backend: on, ours: talking(ours), floor: talking(floor),
			target: fmt.Sprintf("≤ %d %%", talkingTarget), met: ours.talking <= talkingTarget,
		})
	}
	return rows, nil
}

func (s *session) usage(ctx context.Context) (u usage, err error) {
	if err := s.settle(ctx, "talk", (2 * cpuWindow).String()); err != nil {
		return u, err
	}
	processes, family := s.overhead(), s.family()
	if u.silent, u.forks, err = observe(ctx, processes); err != nil {
		return u, err
	}
	for _, p := range s.family() {
		if !slices.Contains(family, p) {
			u.forks++
		}
	}
	if err := s.cue(); err != nil {
		return u, err
	}
	u.talking, _, err = observe(ctx, processes)
	return u, err
}

// observe returns the percent of a core that processes use over the window, and how many children they reap.
// Reaping one always adds its page faults to the parent's, so 0 is exact; several between two looks count as one.
func observe(ctx context.Context, processes []process) (percent float64, reaped int, err error) {
	childFaults := func(p process) int { return p.stat(statChildFaults) }
	faults, before, began := each(processes, childFaults), each(processes, process.cpu), time.Now()
	for time.Since(began) < cpuWindow {
		if err := pause(ctx, pollEvery); err != nil {
			return 0, 0, err
		}
		for i, now := range each(processes, childFaults) {
			if now != faults[i] {
				faults[i] = now
				reaped++
			}
		}
	}
	var used time.Duration
	for i, p := range processes {
		now := p.cpu()
		if now == 0 {
			return 0, 0, fmt.Errorf("no CPU time for process %d: it has ended, or this kernel keeps no schedstat", p)
		}
		used += now - before[i]
	}
	return 100 * float64(used) / float64(time.Since(began)), reaped, nil
}
