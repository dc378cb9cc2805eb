package planning

import (
	"slices"
	"strconv"

	"okstra/internal/store/projects"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// highest returns the highest number that the previous plan or a finished stage has, and 0 for a first plan.
func (in inputs) highest() int {
	numbers := append([]int{0}, in.Finished...)
	if in.Previous != nil {
		numbers = append(numbers, ledger.Remaining(in.Previous.Plan, nil)...)
	}
	return slices.Max(numbers)
}

// numbering notes new work under an old number, which answers, branches and reports would take for the old work.
func (c *checker) numbering() {
	if c.Previous == nil {
		return
	}
	for _, s := range c.plan.Stages {
		shares := func(was schemas.Stage) bool {
			return was.Title == s.Title || slices.ContainsFunc(projects.Files(was), func(file string) bool { return slices.Contains(projects.Files(s), file) })
		}
		was, planned := ledger.Find(c.Previous.Plan, s.Number)
		c.need(s.Number > c.highest() || (planned && shares(was)), "Stage %d is new work under a number that is used up. New stages go on from %d.", s.Number, c.highest()+1)
	}
}

// dependencies notes a stage that waits with no reason given. It goes by numbers alone, since the line may be in any language.
func (c *checker) dependencies() {
	for _, s := range c.plan.Stages {
		names := func(line string) bool {
			return slices.Contains(digits().FindAllString(line, -1), strconv.Itoa(s.Number))
		}
		c.need(len(s.DependsOn) == 0 || slices.ContainsFunc(c.plan.Dependencies, names), "The plan names no data or contract that makes stage %d wait.", s.Number)
	}
}
