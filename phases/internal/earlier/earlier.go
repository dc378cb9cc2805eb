// Package earlier reads what a task's earlier runs settled on the way to a plan.
package earlier

import (
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// DirectionOption is the flag with which the operator names a direction.
const DirectionOption = "direction"

// What the task types before planning leave for later runs.
var (
	Discovery = run.Product[schemas.RequestAnalysis]{Name: "requirements", Type: route.Requirements}
	Selection = run.Product[schemas.Selection]{Name: "selection", Type: route.OptionSelection}
)

// Requirements returns those of the task's latest discovery that has any.
func Requirements(h run.History) []schemas.StatedRequirement {
	for _, s := range slices.Backward(h) {
		if discovery, ok := Discovery.Of(s); ok && len(discovery.Requirements) > 0 {
			return discovery.Requirements
		}
	}
	return nil
}

// Direction returns the last one picked or planned, or "". A selection that ended with no pick puts the earlier ones in doubt.
func Direction(h run.History) string {
	for _, s := range slices.Backward(h) {
		switch {
		case s.Type == route.Planning:
			return s.Request.Options[DirectionOption]
		case s.Type == route.OptionSelection && s.Outcome != nil:
			selection, _ := Selection.Of(s)
			picked, _ := list.Find(selection.Directions, func(d schemas.Direction) bool { return d.ID == selection.Picked })
			return strings.TrimSpace(picked.Title + "\n\n" + picked.Detail)
		}
	}
	return ""
}

// Cause returns the leading cause of the task's latest error analysis, if the vote upheld it.
func Cause(h run.History) string {
	s, _ := h.Latest(route.ErrorAnalysis)
	diagnosis, ok := Diagnoses.Of(s)
	if !ok || s.Outcome.Verdict != CauseFound {
		return ""
	}
	leading, _ := list.Find(diagnosis.Causes, func(c schemas.Cause) bool { return c.ID == diagnosis.LeadingCause })
	return leading.Statement
}

// Diagnoses is the product of error analysis.
var Diagnoses = run.Product[schemas.Diagnosis]{Name: "diagnosis", Type: route.ErrorAnalysis}

// CauseFound is the verdict of an error analysis whose leading cause holds.
const CauseFound = "cause-found"
