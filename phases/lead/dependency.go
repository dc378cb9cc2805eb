package lead

import "slices"

// InDependencyOrder puts each of items after those that it waits for, and otherwise keeps their order.
// Stuck are the items that are in a cycle, or wait for one.
func InDependencyOrder[T any](items []T, waitsFor func(item, other T) bool) (ordered, stuck []T) {
	stuck = slices.Clone(items)
	for {
		ready := slices.IndexFunc(stuck, func(item T) bool {
			return !slices.ContainsFunc(stuck, func(other T) bool { return waitsFor(item, other) })
		})
		if ready < 0 {
			return ordered, stuck
		}
		ordered = append(ordered, stuck[ready])
		stuck = slices.Delete(stuck, ready, ready+1)
	}
}
