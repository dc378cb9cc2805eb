package planning

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/store/projects"
	"okstra/internal/text"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

var (
	vague = text.Pattern(`(?i)\b(implement(?:ed)? (?:this |it )?later|fill in (?:the )?details|add appropriate error handling|` +
		`write tests for the above|similar to (?:step|stage|the (?:previous|above)))\b`)
	okstraPath = text.Pattern(`(?:^|[\s"'=:/])\.okstra/`)
)

// notes lists the rules that a plan misses and is not refused for. They are warnings, in the report and before approval.
func (in inputs) notes(plan schemas.Plan) []string {
	c := &checker{inputs: in, plan: plan}
	c.chain()
	c.design()
	c.projects()
	c.numbering()
	c.dependencies()
	c.decisions()
	commands := plan.Commands()
	eachText(reflect.ValueOf(plan), "The plan", func(where, words string) {
		match := vague().FindString(quoted().ReplaceAllString(words, "code"))
		c.need(match == "" || slices.Contains(commands, words), "%s leaves work open with the placeholder %q.", strings.Replace(where, ".", "'s ", 1), match)
	})
	for _, command := range commands {
		c.need(!okstraPath().MatchString(command), "The command %.80q reads .okstra/, which no stage's checkout has.", command)
	}
	for _, s := range plan.Stages {
		c.need(s.Conformance.Command == "" || s.Conformance.NeedsService || len(s.Conformance.Requires.List) > 0,
			"The conformance script of stage %d does not say what it requires, so it blocks.", s.Number)
	}
	c.need(len(plan.VariationPoints) == 0 || !filled(plan.NoVariationReason), "The plan lists variation points, and also gives a reason for having none.")
	for _, project := range in.Projects.Used(plan) {
		c.found = append(c.found, proof.Cautions(in.Projects.Within(plan, project))...)
	}
	return c.found
}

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
