package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"okstra/internal/sys/disk"
	"okstra/schemas"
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
	shown, err := p.okstra(ctx, "show", "--json")
	if err != nil {
		return nil, err
	}
	var report schemas.Report
	if err := json.Unmarshal([]byte(shown), &report); err != nil {
		return nil, fmt.Errorf("okstra show --json: %w", err)
	}
	// A round gives each worker one dispatch at most.
	rounds, asked := 0, map[string]int{}
	for _, span := range report.Timeline {
		asked[span.Worker]++
		rounds = max(rounds, asked[span.Worker])
	}
	return []row{{
		measure: "a review by 2 workers that find nothing",
		ours:    fmt.Sprintf("%d round, %d dispatches", rounds, len(report.Timeline)),
		target:  "1 round, 2 dispatches", met: rounds == 1 && len(report.Timeline) == workers,
	}}, nil
}
