package host

import (
	"context"

	"okstra/internal/report/ask"
)

// Ask has a worker reply to a question about a report. The worker is stopped when the host's leads are.
func (h *Host) Ask(ctx context.Context, q ask.Question) (ask.Reply, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(h.life, cancel)()
	h.running.Add(1)
	defer h.running.Done()
	return h.Engine.Ask(ctx, q)
}
