package vote

import (
	"slices"

	"okstra/schemas"
)

// sides is who stands where on one finding. Nobody is on both.
type sides struct {
	agree, disagree map[string]bool
	// refuted is set when some counter-evidence checks out.
	refuted bool
}

func countSides(group []*part) sides {
	s := sides{agree: map[string]bool{}, disagree: map[string]bool{}}
	for _, p := range group {
		s.agree[p.author()] = true
		for voter, vote := range p.standing {
			if vote.Verdict.Agrees() {
				s.agree[voter] = true
				continue
			}
			s.disagree[voter] = true
			s.refuted = s.refuted || slices.ContainsFunc(vote.CounterEvidence, schemas.Evidence.Holds)
		}
	}
	// To disagree with any part is to disagree with the whole.
	for voter := range s.disagree {
		delete(s.agree, voter)
	}
	return s
}

// class is empty for a finding that stays in the queue.
func (s sides) class(rules Rules) schemas.Class {
	agree, disagree := len(s.agree), len(s.disagree)
	switch {
	case disagree == 0 && agree >= 2:
		return schemas.FullConsensus
	case disagree == 0 && rules.Final:
		return schemas.Unverified
	case disagree == 0:
		return ""
	case agree > disagree:
		return schemas.PartialConsensus
	case agree < disagree:
		return schemas.WorkerUnique
	case rules.Final, rules.Adversarial && s.refuted:
		return schemas.Contested
	default:
		return ""
	}
}

func (s sides) providers(rules Rules) int {
	distinct := map[string]bool{}
	for worker := range s.agree {
		distinct[rules.Providers[worker]] = true
	}
	return len(distinct)
}
