package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"okstra/internal/sys/disk"
)

// review counts what a review costs when its two workers find nothing.
func (b *bench) review(ctx context.Context) ([]row, error) {
	const workers = 2
	p, err := b.newProject(ctx)
	if err != nil {
		return nil, err
	}
	defer p.close()
	if err := p.hire(workers, answering(workers, 0, 0)...); err != nil {
		return nil, err
	}
	if err := disk.Write(filepath.Join(p.repo, "p0/new.go"), []byte("package shop\n\nconst added = 1\n")); err != nil {
		return nil, err
	}
	if _, err := p.okstra(ctx, "review"); err != nil {
		return nil, err
	}
	report, err := p.lastReport(ctx)
	if err != nil {
		return nil, err
	}
	// A round gives each worker one dispatch at most.
	rounds, asked := 0, map[string]int{}
	for _, span := range report.Timeline {
		asked[span.Worker]++
		rounds = max(rounds, asked[span.Worker])
	}
	return []row{{
		measure: "a review by 2 workers that find nothing", backend: onPty,
		ours:   fmt.Sprintf("%d round, %d dispatches", rounds, len(report.Timeline)),
		target: "1 round, 2 dispatches", met: rounds == 1 && len(report.Timeline) == workers,
	}}, nil
}

const shortDiff, longDiff = 22_000, 220_000

// largeDiff measures how the CPU of a review grows with a diff of both code and tests.
func (b *bench) largeDiff(ctx context.Context) ([]row, error) {
	times, err := inTurns(b.rounds, []int{shortDiff, longDiff}, func(lines int) (time.Duration, error) {
		p, err := b.newProject(ctx)
		if err != nil {
			return 0, err
		}
		defer p.close()
		if err := errors.Join(p.commit(ctx, codeAndTests(lines)), p.hire(2, answering(2, 0, 0)...), p.configure("", "true")); err != nil {
			return 0, err
		}
		_, cpu, err := cpuOf(p.command(ctx, p.program("okstra"), "review", "HEAD"))
		return cpu, err
	})
	if err != nil {
		return nil, err
	}
	return []row{against("CPU of a review of 220,000 lines", onPty, median(times[longDiff]), median(times[shortDiff]), longDiff/shortDiff, "that of 22,000")}, nil
}

// codeAndTests returns that many lines, in files of a hundred functions and files of their tests.
func codeAndTests(lines int) map[string]string {
	const (
		function       = "def price_%[1]d(count):\n    if count > %[1]d:\n        return count * 2\n    return count + %[1]d\n\n\n"
		test           = "def test_price_%[1]d():\n    assert price_%[1]d(0) == %[1]d\n    assert price_%[1]d(-1) < %[1]d\n\n\n"
		functionsInOne = 100
	)
	files := map[string]string{}
	for n := range lines / strings.Count(function+test, "\n") {
		files[fmt.Sprintf("shop/prices%d.py", n/functionsInOne)] += fmt.Sprintf(function, n)
		files[fmt.Sprintf("tests/test_prices%d.py", n/functionsInOne)] += fmt.Sprintf(test, n)
	}
	return files
}
