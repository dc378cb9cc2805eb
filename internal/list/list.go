// Package list has the operations on slices that package slices lacks. None changes the items that it is given.
package list

import "slices"

// Map converts each of items. The result is never nil.
func Map[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Where returns the items that match.
func Where[T any](items []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !match(item) })
}

// Find returns the first of items that matches.
func Find[T any](items []T, match func(T) bool) (found T, ok bool) {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i], true
	}
	return found, false
}

// Add appends those of more that items does not have yet.
func Add[T comparable](items []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(items, item) {
			items = append(items, item)
		}
	}
	return items
}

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
