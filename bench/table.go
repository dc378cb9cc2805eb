package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"strings"
	"time"
)

const (
	megabyte = 1_000_000
	// never is the latency of something that did not show at all.
	never = time.Duration(math.MaxInt64)
)

// A row is one measure on one backend. It has no floor or detail where none applies.
type row struct {
	measure                     string
	backend                     stage
	ours, detail, floor, target string
	met                         bool
}

// table has a line for each measure, with the backends side by side as in docs/reference/performance.md. The details follow it.
func table(rows []row) string {
	var measures, details []string
	for _, r := range rows {
		if !slices.Contains(measures, r.measure) {
			measures = append(measures, r.measure)
		}
		if r.detail != "" {
			details = append(details, fmt.Sprintf("- %s, `%s`: %s\n", r.measure, r.backend, r.detail))
		}
	}
	lines := []string{fmt.Sprintf("| Measure | `%s` | `%s` | Floor | Target | |\n|---|---|---|---|---|---|\n", onTmux, onPty)}
	for _, measure := range measures {
		ours, result, target := map[stage]string{}, "met", ""
		var floors []string
		for _, r := range rows {
			if r.measure != measure {
				continue
			}
			if ours[r.backend], floors, target = r.ours, append(floors, r.floor), r.target; !r.met {
				result = "**missed**"
			}
		}
		cells := []string{measure, ours[onTmux], ours[onPty], strings.Join(slices.Compact(floors), " and "), target, result}
		lines = append(lines, strings.ReplaceAll("| "+strings.Join(cells, " | ")+" |\n", "|  |", "| |"))
	}
	return strings.Join(lines, "") + "\n" + strings.Join(details, "")
}

// conditions lists the hardware and the versions.
func (b *bench) conditions(ctx context.Context) string {
	nobody := &project{bench: b, home: b.dir, repo: b.dir}
	version := func(program, flag string) string {
		out, _ := output(nobody.command(ctx, program, flag))
		return cmp.Or(out, "no "+program)
	}
	return fmt.Sprintf("- %d workers at %dx%d unless said; rounds: %d; medians unless said\n- %s, %d cores, %.1f GiB, Linux %s\n- %s, %s, %s, %s\n",
		workers, columns, lines, b.rounds,
		cmp.Or(entry(readFile("/proc/cpuinfo"), "model name"), runtime.GOARCH), runtime.NumCPU(),
		float64(number(entry(readFile("/proc/meminfo"), "MemTotal")))/(1<<20), strings.TrimSpace(readFile("/proc/sys/kernel/osrelease")),
		version(b.program("okstra"), "version"), runtime.Version(), version("tmux", "-V"), version("git", "version"))
}

func loadAverage() string {
	minute, _, _ := strings.Cut(readFile("/proc/loadavg"), " ")
	return minute
}

// percentile is by nearest rank, so it is always one of the samples.
func percentile[T cmp.Ordered](samples []T, percent int) T {
	return slices.Sorted(slices.Values(samples))[(len(samples)*percent+99)/100-1]
}

func median[T cmp.Ordered](samples []T) T { return percentile(samples, 50) }

// each returns one figure of every sample.
func each[Sample, Figure any](samples []Sample, figure func(Sample) Figure) []Figure {
	figures := make([]Figure, len(samples))
	for i, sample := range samples {
		figures[i] = figure(sample)
	}
	return figures
}

// against returns the row of a time that may be factor times its floor.
func against(measure string, backend stage, ours, floor time.Duration, factor float64, floorName string) row {
	ratio := float64(ours) / float64(floor)
	return row{
		measure: measure, backend: backend, ours: fmt.Sprintf("%s, %.2f ×", duration(ours), ratio), floor: duration(floor),
		target: fmt.Sprintf("≤ %g × %s", factor, floorName), met: ratio <= factor,
	}
}

// within returns the row of a size that may be limit bytes.
func within(measure string, backend stage, size, limit int) row {
	return row{
		measure: measure, backend: backend, ours: fmt.Sprintf("%.1f MB", float64(size)/megabyte),
		target: fmt.Sprintf("≤ %d MB", limit/megabyte), met: size <= limit,
	}
}

func duration(d time.Duration) string {
	switch {
	case d == never:
		return "never"
	case d < time.Second:
		return fmt.Sprintf("%.1f ms", d.Seconds()*1000)
	default:
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
}

// bound words a target.
func bound(d time.Duration) string { return fmt.Sprintf("%d ms", d.Milliseconds()) }
