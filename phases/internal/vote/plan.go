package vote

import (
	"slices"
	"strings"

	"okstra/internal/run/stance"
	"okstra/schemas"
)

// RequirementItem starts the id of each plan item that ties a requirement to a step.
const RequirementItem = "P-Req-"

// Standing returns each voter's last valid vote on a plan item, in the order of the voters' ids.
func Standing(item schemas.PlanItem) []schemas.PlanVote {
	return stance.Last(item.Votes, func(v schemas.PlanVote) (string, int, schemas.Verdict) { return v.Worker, v.Round, v.Verdict })
}

// Objections returns the standing votes against a plan item.
func Objections(item schemas.PlanItem) []schemas.PlanVote {
	return slices.DeleteFunc(Standing(item), func(v schemas.PlanVote) bool { return v.Verdict.Agrees() })
}

// ClassOf counts the votes on a plan item.
func ClassOf(item schemas.PlanItem) schemas.ItemClass {
	valid, objections := len(Standing(item)), Objections(item)
	against := len(objections)
	switch {
	case valid >= 2 && 2*against > valid:
		return schemas.ItemMajorityDisagree
	case slices.ContainsFunc(objections, func(v schemas.PlanVote) bool { return decisive(item, v) }):
		return schemas.ItemReproduced
	case valid >= 2 && 2*against == valid:
		return schemas.ItemContested
	case against > 0:
		return schemas.ItemDissent
	case valid >= 2:
		return schemas.ItemAgreed
	default:
		return schemas.ItemUnverified
	}
}

// decisive reports whether an objection is enough by itself: it is about a plain fact, and the lead has seen that fact too.
func decisive(item schemas.PlanItem, v schemas.PlanVote) bool {
	factual := v.Kind == schemas.ObjectionContradiction || v.Kind == schemas.ObjectionRollback ||
		(v.Kind == schemas.ObjectionUncovered && strings.HasPrefix(item.ID, RequirementItem))
	return factual && v.Reproduced
}

// Fails reports whether the vote went against a plan item. A tie does not.
func Fails(item schemas.PlanItem) bool {
	class := ClassOf(item)
	return class == schemas.ItemMajorityDisagree || class == schemas.ItemReproduced
}

// Rewritable reports whether a plan item failed or tied, over objections that a planner can mostly meet alone.
func Rewritable(item schemas.PlanItem) bool {
	objections := Objections(item)
	fixable := 0
	for _, v := range objections {
		if v.Fixability != schemas.NeedsUserInput {
			fixable++
		}
	}
	return (Fails(item) || ClassOf(item) == schemas.ItemContested) && 2*fixable > len(objections)
}

// Gate is what the vote on a whole plan comes to. Each of rounds holds the items that it asked about, with its own votes.
// A failed item blocks unless it is waived.
func Gate(rounds [][]schemas.PlanItem, items []schemas.PlanItem, waived func(schemas.PlanItem) bool) schemas.Gate {
	silent := func(round []schemas.PlanItem) bool {
		return len(round) > 0 && !slices.ContainsFunc(round, func(item schemas.PlanItem) bool { return len(Standing(item)) > 0 })
	}
	switch {
	case slices.ContainsFunc(rounds, silent):
		return schemas.GateAborted
	case slices.ContainsFunc(items, func(item schemas.PlanItem) bool { return Fails(item) && !waived(item) }):
		return schemas.GateBlocked
	case slices.ContainsFunc(items, func(item schemas.PlanItem) bool { return len(Objections(item)) > 0 }):
		return schemas.GateWithDissent
	default:
		return schemas.GatePassed
	}
}
