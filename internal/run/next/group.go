package next

import "slices"

// A Member is a task of a group.
type Member struct {
	Key string
	// After holds the tasks that should come first.
	After []string
}

// InGroup returns the first of a group's open tasks that waits for none of the others, or "".
func InGroup(open []Member) string {
	for _, m := range open {
		if !slices.ContainsFunc(open, func(other Member) bool { return slices.Contains(m.After, other.Key) }) {
			return m.Key
		}
	}
	return ""
}
