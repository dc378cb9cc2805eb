package supervisor

import (
	"context"
	"fmt"
	"slices"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/panes"
)

// Mirror keeps cmux's sidebar in step with the run, and raises a notification for each new need and for the end.
// Both are a courtesy: a run does not stop for their errors.
func (v *Supervisor) Mirror(ctx context.Context) {
	if v.backend.Kind() != panes.Cmux {
		return
	}
	var shown panes.Status
	notified := map[run.Need]bool{}
	_ = v.journal.Until(ctx, func(s run.State) bool {
		if status := sidebarStatus(s); status != shown {
			shown = status
			_ = v.backend.Show(ctx, status)
		}
		for _, need := range s.Needs() {
			if !notified[need] {
				notified[need] = true
				_ = v.backend.Notify(ctx, s.Task+" needs you", need.Title)
			}
		}
		return false
	})
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), HaltPatience)
	defer cancel()
	if s := v.journal.State(); s.Parked == nil {
		_ = v.backend.Notify(ctx, s.Task, fmt.Sprintf("%s: %s", s.Type, s.Status))
	}
	_ = v.backend.Show(ctx, panes.Status{})
}

func sidebarStatus(s run.State) panes.Status {
	running := len(list.Where(s.Dispatches, run.Dispatch.Running))
	status := panes.Status{
		Text:     fmt.Sprintf("%s · %d running", s.Phase, running),
		Progress: float64(slices.Index(s.Phases, s.Phase)+1) / float64(max(len(s.Phases), 1)),
	}
	if needs := len(s.Needs()); needs > 0 {
		status.Text = fmt.Sprintf("%s · %d for you", s.Phase, needs)
	}
	return status
}
