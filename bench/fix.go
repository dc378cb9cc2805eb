package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"
)

// fix counts what the demo's bug costs with two workers and no dispute.
func (b *bench) fix(ctx context.Context) ([]row, error) {
	p, err := b.newOperator()
	if err != nil {
		return nil, err
	}
	defer p.close()
	if _, err := p.okstra(ctx, "demo", "fix", "--dir", p.path("demo"), "--plain", "--fast", "--yes"); err != nil {
		return nil, err
	}
	run := p.path("demo/project/.okstra/tasks/shop/fix/runs/fix/001")
	journal := readFile(filepath.Join(run, "journal.jsonl"))
	events := func(kind string) int { return strings.Count(journal, `"type":"`+kind+`"`) }
	prompts, _ := filepath.Glob(filepath.Join(run, "prompts/*.md"))
	size := 0
	for _, path := range prompts {
		size += len(readFile(path))
	}
	count := func(measure string, ours, target int) row {
		return row{measure: measure, ours: fmt.Sprint(ours), target: fmt.Sprint("≤ ", target), met: ours > 0 && ours <= target}
	}
	return []row{
		count("fix: rounds", events("batch-opened"), 2),
		count("fix: dispatches", len(prompts), 4),
		count("fix: bytes of prompts", size, 30_000),
		count("fix: keys after Enter (one for each modal, the teardown, and q)", events("question-raised")+2, 3),
	}, nil
}
