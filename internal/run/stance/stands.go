// Package stance works out which findings are one, and where each worker stands on each.
// The count, the report and the console all ask it. It reads no clock, file or process.
package stance

import (
	"cmp"
	"maps"
	"slices"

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
	for i, author := range f.Authors {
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
