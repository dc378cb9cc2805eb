package vote

import (
	"slices"

	"okstra/internal/run/stance"
	"okstra/schemas"
)

// sides is who stands where on one finding. Nobody is on both.
type sides struct{ agree, disagree []stance.Stand }

func countSides(all []stance.Stand) sides {
	var s sides
	for _, stand := range all {
		if stand.For() {
			s.agree = append(s.agree, stand)
		} else if stand.Against() {
			s.disagree = append(s.disagree, stand)
		}
	}
	return s
}

// refuted reports whether some counter-evidence checks out.
func (s sides) refuted() bool {
	for _, stand := range s.disagree {
		for _, v := range stand.Votes {
			if v.Verdict == schemas.Disagree && slices.ContainsFunc(v.CounterEvidence, schemas.Evidence.Holds) {
				return true
			}
		}
	}
	return false
}

// class is empty for a finding that stays in the queue, which none does when the count is final.
func (s sides) class(final bool) schemas.Class {
	agree, disagree := len(s.agree), len(s.disagree)
	switch {
	case disagree == 0 && agree >= 2:
		return schemas.FullConsensus
	case disagree > 0 && agree > disagree:
		return schemas.PartialConsensus
	case agree < disagree:
		return schemas.WorkerUnique
	case !final:
		return ""
	case disagree == 0:
		return schemas.Unverified
	default:
		return schemas.Contested
	}
}

func (s sides) providers(rules Rules) int {
	distinct := map[string]bool{}
	for _, stand := range s.agree {
		distinct[rules.Providers[stand.Worker]] = true
	}
	return len(distinct)
}
