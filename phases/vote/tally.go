// Package vote counts: findings and votes in, classes and gates out.
// It reads no clock, file or process, so anyone with the journal can count again.
package vote

import (
	"cmp"
	"slices"

	"okstra/schemas"
)

// Rules are what a count depends on besides the findings and the votes.
type Rules struct {
	Adversarial bool
	// Final says that no round is to come, so nothing stays in the queue.
	Final bool
	// Providers maps each worker to its provider.
	Providers map[string]string
}

// Tally merges and classes findings. Each of raised has one author, and they come in the order of their ids.
func Tally(raised []schemas.Finding, votes []schemas.Vote, rules Rules) []schemas.Finding {
	votes = slices.Clone(votes)
	slices.SortStableFunc(votes, func(a, b schemas.Vote) int {
		return cmp.Or(cmp.Compare(a.Round, b.Round), cmp.Compare(a.Worker, b.Worker), cmp.Compare(a.Finding, b.Finding))
	})
	b := newBoard(raised)
	for start := 0; start < len(votes); {
		end := start
		for end < len(votes) && votes[end].Round == votes[start].Round {
			end++
		}
		b.playRound(votes[start:end])
		start = end
	}
	findings := make([]schemas.Finding, len(b.groups))
	for i, group := range b.groups {
		findings[i] = b.finding(group, rules)
	}
	return findings
}

// A board holds the count as it stands after some round.
type board struct {
	parts []*part
	byID  map[string]*part
	// groups holds each merged finding's parts, and each other finding alone, in the order of ids.
	groups [][]*part
}

// A part is a finding as it was raised.
type part struct {
	schemas.Finding
	order int
	// group is the finding that voters were last shown it as.
	group []*part
	// standing holds each voter's last valid vote.
	standing map[string]schemas.Vote
}

func (p *part) author() string { return p.Authors[0] }

func newBoard(raised []schemas.Finding) *board {
	b := &board{byID: make(map[string]*part, len(raised))}
	for i, f := range raised {
		f.Votes = nil
		p := &part{Finding: f, order: i, standing: map[string]schemas.Vote{}}
		b.parts, b.byID[f.ID] = append(b.parts, p), p
	}
	b.regroup()
	return b
}

func (b *board) playRound(votes []schemas.Vote) {
	for _, vote := range votes {
		target, known := b.byID[vote.Finding]
		if !known || vote.Worker == target.author() {
			continue
		}
		target.Votes = append(target.Votes, vote)
		if !vote.Verdict.Counts() {
			continue
		}
		// A voter who was shown a merged finding has voted on all of it.
		for _, p := range target.group {
			p.standing[vote.Worker] = vote
		}
	}
	b.regroup()
}

// finding returns a group as one finding, under its first part's id and words.
func (b *board) finding(group []*part, rules Rules) schemas.Finding {
	f := group[0].Finding
	f.Authors, f.Sources, f.Evidence, f.Votes = nil, nil, []schemas.Evidence{}, []schemas.Vote{}
	for i, p := range group {
		f.Authors, f.Sources, f.Votes = append(f.Authors, p.author()), append(f.Sources, p.Sources...), append(f.Votes, p.Votes...)
		if i > 0 {
			f.Merged = append(f.Merged, p.ID)
		}
		if gravity(p.Severity) > gravity(f.Severity) {
			f.Severity = p.Severity
		}
		for _, e := range p.Evidence {
			if !slices.ContainsFunc(f.Evidence, func(seen schemas.Evidence) bool { return seen.Citation == e.Citation }) {
				f.Evidence = append(f.Evidence, e)
			}
		}
	}
	slices.SortStableFunc(f.Votes, func(a, b schemas.Vote) int { return cmp.Compare(a.Round, b.Round) })
	count := countSides(group)
	f.Class, f.Providers = count.class(rules), count.providers(rules)
	return f
}

func gravity(s schemas.Severity) int {
	return slices.Index([]schemas.Severity{schemas.Minor, schemas.Major, schemas.Critical}, s)
}
