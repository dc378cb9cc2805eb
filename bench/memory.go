package main

import (
	"context"
	"fmt"

	"okstra/app/host"
)

const (
	consoleTarget   = 25 * megabyte
	ownTarget       = 10 * megabyte
	leadTarget      = 15 * megabyte
	launchersTarget = 40 * megabyte
)

type footprint struct{ console, own, lead, launchers int }

// memory measures the console, the lead and the launchers after the workers have talked for a while.
func (b *bench) memory(ctx context.Context) ([]row, error) {
	trials, err := inTurns(b.rounds, backends, func(on stage) (footprint, error) {
		return inSession(ctx, b, on, func(s *session) (footprint, error) { return s.footprint(ctx) })
	})
	if err != nil {
		return nil, err
	}
	var rows []row
	for _, on := range backends {
		console := median(each(trials[on], func(f footprint) int { return f.console }))
		own := median(each(trials[on], func(f footprint) int { return f.own }))
		lead := median(each(trials[on], func(f footprint) int { return f.lead }))
		launchers := median(each(trials[on], func(f footprint) int { return f.launchers }))
		rows = append(rows,
			within("Console memory, peak resident", on, console, consoleTarget),
			within("Its part that is not the binary's pages", on, own, ownTarget),
			within("The lead, proportional set size", on, lead, leadTarget),
			within("The 8 launchers, proportional set size", on, launchers, launchersTarget))
	}
	return rows, nil
}

func (s *session) footprint(ctx context.Context) (f footprint, err error) {
	if err := s.settle(ctx, "talk", "3s"); err != nil {
		return f, err
	}
	if err := s.talk(ctx); err != nil {
		return f, err
	}
	for _, lead := range s.running(host.LeadCommand) {
		f.lead += lead.share()
	}
	f.own = process(s.shell).ownMemory()
	launchers := s.launchers()
	for _, launcher := range launchers {
		f.launchers += launcher.share()
	}
	if f.console = process(s.shell).peakMemory(); f.console == 0 || len(launchers) != workers {
		return f, s.explain(fmt.Errorf("the console or a launcher has ended: %d launchers are left", len(launchers)))
	}
	return f, nil
}
