package planning

import "okstra/schemas"

// notes lists the rules that a plan misses and is not refused for. They are warnings, in the report and before approval.
func (in inputs) notes(plan schemas.Plan) []string {
	c := &checker{inputs: in, plan: plan}
	for _, r := range in.Requirements {
		c.need(c.hasRow(r.ID), "No step covers %s, which the brief asks for: %.200q", r.ID, r.Statement)
	}
	return c.found
}
