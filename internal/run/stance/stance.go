// Package stance works out which findings are one, and where each worker stands on each.
// The count, the report and the console all ask it. It reads no clock, file or process.
package stance

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"okstra/schemas"
)

// A Stand is where one worker stands on one finding.
type Stand struct {
	Worker string
	Author bool
	// Verdict is a verification error for a voter with no valid vote. An author's is to defend, until it withdraws.
	Verdict schemas.Verdict
	// Votes are those of the worker that stand, on any part. An author's last reply comes last.
	Votes []schemas.Vote
}

// For reports whether the worker holds the finding true.
func (s Stand) For() bool { return s.Verdict.Agrees() || s.Verdict == schemas.Defend }

// Against reports whether the worker holds the finding false.
func (s Stand) Against() bool { return s.Verdict == schemas.Disagree || s.Verdict == schemas.Withdraw }

// A Group is one finding: the parts that were merged into it, each with the votes that name it.
type Group struct {
	Parts  []schemas.Finding
	Stands []Stand
}

// Merge groups the findings that their authors call the same. Each of raised has one author, and they come in the order of their ids.
func Merge(raised []schemas.Finding, votes []schemas.Vote) []Group {
	r := play(raised, votes)
	groups := make([]Group, len(r.groups))
	for i, parts := range r.groups {
		for _, p := range parts {
			groups[i].Parts = append(groups[i].Parts, p.Finding)
		}
		groups[i].Stands = on(parts)
	}
	return groups
}

// On returns the stand of each author and voter of a finding that is merged already, in the order of their ids.
func On(f schemas.Finding) []Stand {
	ids := append([]string{f.ID}, f.Merged...)
	var raised []schemas.Finding
	for i, author := range authorsOfParts(f) {
		raised = append(raised, schemas.Finding{Authors: []string{author}})
		if i < len(ids) {
			raised[i].ID = ids[i]
		}
	}
	votes := slices.Clone(f.Votes)
	for i := range votes {
		votes[i].Finding = cmp.Or(votes[i].Finding, f.ID)
	}
	return on(play(raised, votes).parts)
}

// authorsOfParts returns who wrote each part of f. One that wrote several is among its Authors once, and in each of their Sources.
func authorsOfParts(f schemas.Finding) []string {
	if len(f.Authors) > len(f.Merged) {
		return f.Authors
	}
	var authors []string
	for _, source := range f.Sources {
		if i := slices.IndexFunc(f.Authors, func(author string) bool { return strings.HasPrefix(source, author+":") }); i >= 0 {
			authors = append(authors, f.Authors[i])
		}
	}
	return authors
}

// Of returns one worker's stand on f, which has no verdict if the worker was not asked.
func Of(f schemas.Finding, worker string) Stand {
	for _, s := range On(f) {
		if s.Worker == worker {
			return s
		}
	}
	return Stand{Worker: worker}
}

func on(parts []*part) []Stand {
	byWorker := map[string]Stand{}
	for _, p := range parts {
		for _, vote := range p.Votes {
			if _, seen := byWorker[vote.Worker]; !seen {
				byWorker[vote.Worker] = Stand{Worker: vote.Worker, Verdict: schemas.VerificationError}
			}
		}
		for _, vote := range p.standing() {
			s := byWorker[vote.Worker]
			if s.Worker, s.Votes = vote.Worker, append(s.Votes, vote); !s.Against() { // to disagree with any part is to disagree with the whole
				s.Verdict = vote.Verdict
			}
			byWorker[vote.Worker] = s
		}
	}
	for _, p := range parts {
		s := Stand{Worker: p.author(), Author: true, Verdict: schemas.Defend, Votes: byWorker[p.author()].Votes}
		if n := len(p.replies); n > 0 {
			s.Verdict, s.Votes = p.replies[n-1].Verdict, append(s.Votes, p.replies[n-1])
		}
		byWorker[s.Worker] = s
	}
	return byName(byWorker)
}

// Last returns each voter's last valid vote, in the order of the voters' ids. Read says who cast a vote, in which round, and how.
func Last[V any](votes []V, read func(V) (voter string, round int, verdict schemas.Verdict)) []V {
	last, rounds := map[string]V{}, map[string]int{}
	for _, v := range votes {
		if voter, round, verdict := read(v); verdict.Counts() && round >= rounds[voter] {
			last[voter], rounds[voter] = v, round
		}
	}
	return byName(last)
}

func byName[V any](byWorker map[string]V) []V {
	values := make([]V, 0, len(byWorker))
	for _, worker := range slices.Sorted(maps.Keys(byWorker)) {
		values = append(values, byWorker[worker])
	}
	return values
}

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
			for _, id := range vote.Twins() {
				if twin, ok := r.byID[id]; ok && vote.Verdict.Agrees() && twin.author() == vote.Worker && twin.Candidate == p.Candidate {
					links[p], links[twin] = append(links[p], twin), append(links[twin], p)
				}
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
// one disagreed with a part, or wrote several and has not named them together as the same.
func mergeable(connected []*part) bool {
	wrote, joined := map[string][]string{}, map[string]bool{}
	for _, p := range connected {
		wrote[p.author()] = append(wrote[p.author()], p.ID)
	}
	for _, p := range connected {
		for _, vote := range p.standing() {
			own := wrote[vote.Worker]
			if len(own) > 0 && vote.Verdict == schemas.Disagree {
				return false
			}
			if !slices.ContainsFunc(own, func(id string) bool { return !slices.Contains(vote.Twins(), id) }) {
				joined[vote.Worker] = true
			}
		}
	}
	return !slices.ContainsFunc(connected, func(p *part) bool { return len(wrote[p.author()]) > 1 && !joined[p.author()] })
}
