package fix

import (
	"cmp"

	"okstra/phases/internal/assess/gate"
)

// A merit is all that the pick goes by.
type merit struct {
	id       string
	Verdict  gate.Verdict
	reviewed bool
	// foreign counts the other candidates' tests that pass on its code, and preferred the reviewers who would merge it.
	foreign, preferred int
	lines              int
}

// fit reports whether its own checks pass and no blocker is upheld.
func (m merit) fit() bool { return m.Verdict == gate.Pass || m.Verdict == gate.Undecided }

// A criterion tells two candidates apart. Its order is negative when the first is the better.
type criterion struct {
	order func(a, b merit) int
	// why says what the better one has, given the other's id.
	why string
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}

// criteria are the whole of the pick, weightiest first.
var criteria = [...]criterion{
	{func(a, b merit) int { return trueFirst(a.fit(), b.fit()) }, "%s did not pass"},
	{func(a, b merit) int { return trueFirst(a.reviewed, b.reviewed) }, "%s did not get as far as the review"},
	{func(a, b merit) int { return cmp.Compare(b.foreign, a.foreign) }, "it passes more of the other candidates' tests than %s"},
	{func(a, b merit) int { return trueFirst(a.Verdict == gate.Pass, b.Verdict == gate.Pass) }, "a finding on %s is undecided"},
	{func(a, b merit) int { return cmp.Compare(b.preferred, a.preferred) }, "the reviewers prefer it to %s"},
	{func(a, b merit) int { return cmp.Compare(a.lines, b.lines) }, "its diff is smaller than that of %s"},
	{func(a, b merit) int { return cmp.Compare(a.id, b.id) }, "nothing tells it from %s"},
}

// deciding returns the first criterion that tells a from b.
func deciding(a, b merit) criterion {
	for _, c := range criteria {
		if c.order(a, b) != 0 {
			return c
		}
	}
	return criteria[len(criteria)-1]
}

// compare is negative when a is to be picked before b.
func compare(a, b merit) int { return deciding(a, b).order(a, b) }
