package stance

import (
	"cmp"
	"slices"

	"okstra/schemas"
)

// A replay holds findings as they stand after some round.
type replay struct {
	parts []*part
	byID  map[string]*part
	// groups holds each merged finding's parts, and each other finding alone, in the order of ids.
	groups [][]*part
}

// A part is a finding as it was raised, with the votes that name it.
type part struct {
	schemas.Finding
	order int
	// group is the finding that voters were last shown it as.
	group []*part
	// covering holds the votes on it and on what it was merged with at the time, and replies its author's.
	covering, replies []schemas.Vote
}

func (p *part) author() string { return p.Authors[0] }

func (p *part) standing() []schemas.Vote {
	return Last(p.covering, func(v schemas.Vote) (string, int, schemas.Verdict) { return v.Worker, v.Round, v.Verdict })
}

func play(raised []schemas.Finding, votes []schemas.Vote) *replay {
	r := &replay{byID: make(map[string]*part, len(raised))}
	for i, f := range raised {
		f.Votes = nil
		p := &part{Finding: f, order: i}
		r.parts, r.byID[f.ID] = append(r.parts, p), p
	}
	r.regroup()
	votes = slices.Clone(votes)
	slices.SortStableFunc(votes, func(a, b schemas.Vote) int {
		return cmp.Or(cmp.Compare(a.Round, b.Round), cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Finding, b.Finding))
	})
	for i, vote := range votes {
		r.take(vote)
		if i+1 == len(votes) || votes[i+1].Round != vote.Round {
			r.regroup()
		}
	}
	return r
}

// take lets a worker who was shown a merged finding speak to all of it.
func (r *replay) take(vote schemas.Vote) {
	target, known := r.byID[vote.Finding]
	switch {
	case !known:
	case vote.Verdict.Replies():
		for _, p := range target.group {
			if p.author() == vote.Worker {
				p.Votes, p.replies = append(p.Votes, vote), append(p.replies, vote)
			}
		}
	case vote.Worker != target.author():
		target.Votes = append(target.Votes, vote)
		for _, p := range target.group {
			p.covering = append(p.covering, vote)
		}
	}
}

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
