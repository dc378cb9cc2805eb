package team

import (
	"cmp"
	"context"
	"strings"

	"okstra/app/host"
	"okstra/internal/run"
	"okstra/phases"
	"okstra/schemas"
)

// Status words which of the project's runs have a lead or workers, for a host that has lost its context.
func Status(ctx context.Context, engine *phases.Engine) (string, error) {
	var t lines
	count := 0
	for _, task := range engine.Store.Tasks() {
		if task.Fault != "" {
			t.add("note", "task %s: %s", task.Key, task.Fault)
		}
		for _, r := range task.Runs {
			if r.Finished {
				continue
			}
			s, err := engine.Store.Load(r.Ref)
			var workers []string
			if err == nil {
				workers, err = atWork(ctx, engine, s)
			}
			if err != nil {
				t.add("note", "run %s: %v", r.Ref, err)
			} else if s.Status == schemas.Running || len(workers) > 0 {
				count++
				t.inHand(s, workers)
			}
		}
	}
	t.add("runs", "%d", count)
	return t.String(), ctx.Err()
}

func (t *lines) inHand(s run.State, workers []string) {
	t.add("run", "%s", s.Ref)
	t.add("workers", "%s", cmp.Or(strings.Join(workers, " "), "none"))
	if s.Status == schemas.Running {
		t.add("state", "%s", standingOf(s))
		t.add("do", "Run: okstra team await %s", s.Task)
	} else {
		t.add("state", "no-lead")
		t.add("do", "To have a new lead adopt the workers, run: okstra team dispatch --task %s", s.Task)
	}
}

// atWork lists the workers of s that are running. A journal knows that only while it has a lead.
func atWork(ctx context.Context, engine *phases.Engine, s run.State) (workers []string, err error) {
	for _, d := range s.Dispatches {
		if d.Running() {
			workers = append(workers, d.Worker)
		}
	}
	if s.Status != schemas.Running && len(workers) > 0 {
		workers, _, err = engine.Left(ctx, s.Ref)
	}
	return workers, err
}

// Reclaim closes the panes of a task's ended workers, or with dryRun only counts them, and words the result.
// A pane that does not carry a run's mark, as the host's own do not, is neither.
func Reclaim(ctx context.Context, engine *phases.Engine, history []run.State, dryRun bool) (string, error) {
	key := "closed"
	if dryRun {
		key = "would-close"
	}
	count, live, err := host.New(ctx, engine, nil).Reclaim(ctx, history, dryRun)
	var t lines
	t.add(key, "%d", count)
	for _, held := range live {
		t.add("note", "Run %s is live, and its lead reclaims its panes.", held.Ref)
	}
	return t.String(), err
}
