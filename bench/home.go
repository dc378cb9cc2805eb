package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

const (
	homeTasks  = 1000
	homeTarget = 100 * time.Millisecond
)

// home measures from Enter to the home screen having counted every task.
func (b *bench) home(ctx context.Context) ([]row, error) {
	p, err := b.newProject(ctx)
	if err != nil {
		return nil, err
	}
	defer p.close()
	if err := p.fillWithTasks(ctx); err != nil {
		return nil, err
	}
	times, err := inTurns(b.rounds*quickSamples, backends, func(on stage) (time.Duration, error) {
		s, err := p.sitDown(ctx, on)
		if err != nil {
			return 0, err
		}
		defer s.leave()
		return s.timeTo(ctx, "okstra", text.Count(homeTasks, "task"))
	})
	if err != nil {
		return nil, err
	}
	return each(backends, func(on stage) row {
		took := median(times[on])
		return row{measure: "Home screen with 1,000 tasks", backend: on, ours: duration(took), target: "≤ " + bound(homeTarget), met: took <= homeTarget}
	}), nil
}

// fillWithTasks runs one task for real, and copies its brief, manifest and journal under other keys.
func (p *project) fillWithTasks(ctx context.Context) error {
	const original = "shop/original"
	if err := p.hire(runWorkers, answering(runWorkers, runWorkers, 0)...); err != nil {
		return err
	}
	if _, err := p.okstra(ctx, "run", "error-analysis", "checkout fails", "--task", original, "--backend", string(onPty)); err != nil {
		return err
	}
	tasks := store.Open(p.repo)
	for _, name := range []string{"brief.md", "task.json", "runs/error-analysis/001/journal.jsonl"} {
		content := readFile(filepath.Join(tasks.TaskDir(original), name))
		if content == "" {
			return fmt.Errorf("the run left no %s to copy", name)
		}
		for i := 1; i < homeTasks; i++ {
			key, copied := fmt.Sprintf("group-%d/task-%d", i%10, i), content
			if name == "task.json" { // a journal's records have checksums, and its folder says whose it is
				copied = strings.ReplaceAll(content, original, key)
			}
			if err := disk.Write(filepath.Join(tasks.TaskDir(key), name), []byte(copied)); err != nil {
				return err
			}
		}
	}
	return nil
}
