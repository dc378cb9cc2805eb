package main

import (
	"context"
	"time"
)

const (
	snapshotFiles  = 50_000
	snapshotFactor = 1.3
)

// snapshot measures a project's first snapshot. From outside, that is all the time from Enter to a worker running in it.
func (b *bench) snapshot(ctx context.Context) ([]row, error) {
	const ours, floor = "okstra", "git worktree add"
	large, err := b.newProjectOf(ctx, snapshotFiles)
	if err != nil {
		return nil, err
	}
	defer large.close()
	// Until its files are older than its index, git reads each of them for a status, as in no checkout that is in use.
	if _, err := output(large.command(ctx, "sh", "-c", "sleep 1 && git status")); err != nil {
		return nil, err
	}
	times, err := inTurns(b.rounds, []string{ours, floor}, func(arm string) (time.Duration, error) {
		p, err := b.newOperator() // whose home has no snapshot to reuse
		if err != nil {
			return 0, err
		}
		defer p.close()
		if p.repo = large.repo; arm == floor {
			return p.timeWorktree(ctx)
		}
		return p.timeSnapshot(ctx)
	})
	if err != nil {
		return nil, err
	}
	return []row{against("A first snapshot of 50,000 files", onPty, median(times[ours]), median(times[floor]), snapshotFactor, "`"+floor+"`")}, nil
}

func (p *project) timeSnapshot(ctx context.Context) (time.Duration, error) {
	if _, err := output(p.command(ctx, "rm", "-rf", ".okstra")); err != nil { // the run of an earlier round
		return 0, err
	}
	s, err := p.sitDown(ctx, onPty)
	if err != nil {
		return 0, err
	}
	defer s.leave()
	return s.launch(ctx, 1, "wait")
}

func (p *project) timeWorktree(ctx context.Context) (time.Duration, error) {
	began := time.Now()
	_, err := output(p.command(ctx, "git", "worktree", "add", "--quiet", "--detach", p.path("worktree")))
	return time.Since(began), err
}
