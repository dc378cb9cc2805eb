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
