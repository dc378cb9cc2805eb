package run

import (
	"slices"

	"okstra/schemas"
)

// The ids of the options of the question that leaves a finding to the operator.
const (
	HoldsOption = "holds"
	FailsOption = "does-not-hold"
)

// Settled says what the vote, or after it the operator, made of f. An undecided finding is neither upheld nor rejected.
func Settled(f schemas.Finding, questions []schemas.Clarification) (upheld, rejected bool) {
	c, _ := find(questions, func(c schemas.Clarification) bool { return c.Key == FindingKey(f.ID) && !c.Inherited })
	picked := c.PickedIDs()
	rejected = f.Rejected() || slices.Contains(picked, FailsOption)
	return !rejected && (f.Upheld() || slices.Contains(picked, HoldsOption)), rejected
}

// Upheld returns the findings that the vote or the operator holds true.
func (s State) Upheld() []schemas.Finding {
	return slices.DeleteFunc(slices.Clone(s.Findings), func(f schemas.Finding) bool {
		upheld, _ := Settled(f, s.Clarifications)
		return !upheld
	})
}

// Unmended returns the upheld findings that are not waived, which are those to hand to a fix.
func (s State) Unmended() []schemas.Finding {
	return slices.DeleteFunc(s.Upheld(), func(f schemas.Finding) bool { return f.Waiver != nil })
}
