package stages

import (
	"maps"
	"slices"

	"okstra/internal/run"
	"okstra/phases/internal/ledger"
)

// Done returns the numbers of the task's stages that have passed or were closed by hand, in order.
func Done(h run.History) []int { return slices.Sorted(maps.Keys(ledger.Done(h))) }
