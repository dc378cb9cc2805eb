package queue

import (
	"os"
	"time"

	"okstra/internal/sys/disk"
)

// undecidedLife is how long a limit with no known end holds the queue. After that, one more try costs less than a queue that stands for nothing.
const undecidedLife = time.Hour

// A Limit is a provider's rate limit or spent credit, as one run has met it. The others then need not.
type Limit struct {
	// By is the owner of that run.
	By string `json:"by"`
	// Met is when its worker was refused, and Until when it is worth trying again.
	Met   time.Time `json:"met"`
	Until time.Time `json:"until"`
	// Undecided marks a limit with no known end that has outlasted the run's patience.
	Undecided bool `json:"undecided,omitempty"`
}

func limitPath(provider string) string { return path("limits", provider) }

// LimitOf returns the latest limit of a provider, which may be over. It is zero for none.
func LimitOf(provider string) Limit {
	limit, _ := disk.ReadJSON[Limit](limitPath(provider)) // one that cannot be read is met again
	return limit
}

// HoldsQueue reports whether tasks that use the provider should not be started.
func (l Limit) HoldsQueue(now time.Time) bool {
	return now.Before(l.Until) || l.Undecided && now.Before(l.Met.Add(undecidedLife))
}

// Meet notes a limit for the other runs. If that fails, each meets it by itself.
func Meet(provider string, limit Limit) { _ = disk.WriteJSON(limitPath(provider), limit) }

// Pass lifts a provider's limit for a worker that has answered, unless it started before the limit was met.
func Pass(provider string, started time.Time) {
	if limit := LimitOf(provider); !limit.Met.IsZero() && started.After(limit.Met) {
		_ = os.Remove(limitPath(provider))
	}
}
