package stance

import (
	"cmp"
	"slices"

	"okstra/schemas"
)

// regroup merges the findings that their authors' votes call the same.
func (r *replay) regroup() {
	links := r.links()
	r.groups = nil
	seen := make(map[*part]bool, len(r.parts))
	for _, first := range r.parts {
		if seen[first] {
			continue
		}
		connected := reach(first, links, seen)
		if mergeable(connected) {
			r.groups = append(r.groups, connected)
			continue
		}
		for _, p := range connected {
			r.groups = append(r.groups, []*part{p})
		}
	}
	slices.SortFunc(r.groups, func(x, y []*part) int { return byOrder(x[0], y[0]) })
	for _, group := range r.groups {
		for _, p := range group {
			p.group = group
		}
	}
}

// links joins two findings where an agreeing voter said that one is the same as its own other.
func (r *replay) links() map[*part][]*part {
	links := map[*part][]*part{}
	for _, p := range r.parts {
		for _, vote := range p.standing() {
			if twin, ok := r.byID[vote.SameAs]; ok && vote.Verdict.Agrees() && twin.author() == vote.Worker && twin.Candidate == p.Candidate {
				links[p], links[twin] = append(links[p], twin), append(links[twin], p)
			}
		}
	}
	return links
}

func reach(first *part, links map[*part][]*part, seen map[*part]bool) []*part {
	connected := []*part{first}
	seen[first] = true
	for i := 0; i < len(connected); i++ {
		for _, next := range links[connected[i]] {
			if !seen[next] {
				seen[next] = true
				connected = append(connected, next)
			}
		}
	}
	slices.SortFunc(connected, byOrder)
	return connected
}

func byOrder(a, b *part) int { return cmp.Compare(a.order, b.order) }

// mergeable is false where the authors themselves hold the parts to differ:
// one wrote two of them, or disagreed with one.
func mergeable(connected []*part) bool {
	authors := make(map[string]bool, len(connected))
	for _, p := range connected {
		if authors[p.author()] {
			return false
		}
		authors[p.author()] = true
	}
	for _, p := range connected {
		for _, vote := range p.standing() {
			if authors[vote.Worker] && vote.Verdict == schemas.Disagree {
				return false
			}
		}
	}
	return true
}
