package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"okstra/app/host"
)

const (
	// silentTarget is in percent of one core.
	silentTarget  = 0.5
	talkingFactor = 5
	// cpuWindow is whole seconds, to hold its fair share of the ticks of the clocks on screen.
	cpuWindow = 4 * time.Second
)

type usage struct {
	silent, talking load
	forks           int
}

// A load is the percent of one core that each kind of process uses.
type load struct{ console, lead, launchers, tmux float64 }

func (l load) total() float64 { return l.console + l.lead + l.launchers + l.tmux }

func (l load) String() string {
	return fmt.Sprintf("console %.2f, lead %.2f, launchers %.2f, tmux %.2f", l.console, l.lead, l.launchers, l.tmux)
}

func medianLoad(loads []load) load {
	middle := median(each(loads, load.total))
	return loads[slices.IndexFunc(loads, func(l load) bool { return l.total() == middle })]
}

// load sorts the percent of each of processes by its kind.
func (s *session) load(processes []process, percents []float64) (l load) {
	leads := s.running(host.LeadCommand)
	for i, p := range processes {
		switch {
		case slices.Contains(leads, p):
			l.lead += percents[i]
		case p == process(s.server):
			l.tmux += percents[i]
		case p == process(s.shell):
			l.console += percents[i]
		default:
			l.launchers += percents[i]
		}
	}
	return l
}

// cpu measures the console, the lead, the launchers and the tmux server, with silent workers and then with talking ones.
func (b *bench) cpu(ctx context.Context) ([]row, error) {
	trials, err := inTurns(b.rounds, backendsAndFloor, func(on stage) (usage, error) {
		return inSession(ctx, b, on, func(s *session) (usage, error) { return s.usage(ctx) })
	})
	if err != nil {
		return nil, err
	}
	overall := func(on stage) usage {
		return usage{
			silent:  medianLoad(each(trials[on], func(u usage) load { return u.silent })),
			talking: medianLoad(each(trials[on], func(u usage) load { return u.talking })),
			forks:   slices.Max(each(trials[on], func(u usage) int { return u.forks })),
		}
	}
	var rows []row
	for _, on := range backends {
		ours, floor := overall(on), overall(plainTmux)
		ratio := ours.talking.total() / floor.talking.total()
		rows = append(rows, row{
			measure: "CPU with silent workers", backend: on,
			ours: fmt.Sprintf("%.2f %%", ours.silent.total()), detail: fmt.Sprintf("%s; %d forks", ours.silent, ours.forks),
			floor:  fmt.Sprintf("%.2f %%", floor.silent.total()),
			target: fmt.Sprintf("≤ %g %%, no forks", silentTarget), met: ours.silent.total() <= silentTarget && ours.forks == 0,
		}, row{
			measure: "CPU at 5 lines/s each", backend: on,
			ours: fmt.Sprintf("%.1f %%, %.1f ×", ours.talking.total(), ratio), detail: ours.talking.String(),
			floor:  fmt.Sprintf("%.2f %%", floor.talking.total()),
			target: fmt.Sprintf("≤ %d × plain tmux", talkingFactor), met: ratio <= talkingFactor,
		})
	}
	return rows, nil
}

func (s *session) usage(ctx context.Context) (u usage, err error) {
	if err := s.settle(ctx, "talk", (2 * cpuWindow).String()); err != nil {
		return u, err
	}
	processes, family := s.overhead(), s.family()
	percents, forks, err := observe(ctx, processes)
	if err != nil {
		return u, err
	}
	u.silent, u.forks = s.load(processes, percents), forks
	for _, p := range s.family() {
		if !slices.Contains(family, p) {
			u.forks++
		}
	}
	if err := s.cue(); err != nil {
		return u, err
	}
	if percents, _, err = observe(ctx, processes); err != nil {
		return u, err
	}
	u.talking = s.load(processes, percents)
	return u, nil
}

// observe returns the percent of a core that each of processes uses over the window, and how many children they reap.
// Reaping one always adds its page faults to the parent's, so 0 is exact; several between two looks count as one.
func observe(ctx context.Context, processes []process) (percents []float64, reaped int, err error) {
	childFaults := func(p process) int { return p.stat(statChildFaults) }
	faults, before, began := each(processes, childFaults), each(processes, process.cpu), time.Now()
	for time.Since(began) < cpuWindow {
		if err := pause(ctx, pollEvery); err != nil {
			return nil, 0, err
		}
		for i, now := range each(processes, childFaults) {
			if now != faults[i] {
				faults[i] = now
				reaped++
			}
		}
	}
	for i, p := range processes {
		now := p.cpu()
		if now == 0 {
			return nil, 0, fmt.Errorf("no CPU time for process %d: it has ended, or this kernel keeps no schedstat", p)
		}
		percents = append(percents, 100*float64(now-before[i])/float64(time.Since(began)))
	}
	return percents, reaped, nil
}
