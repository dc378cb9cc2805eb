package planning

import (
	"reflect"
	"slices"
	"strings"

	"okstra/internal/text"
	"okstra/phases/internal/assess/proof"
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
