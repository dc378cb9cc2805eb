// Package earlier reads what a task's earlier runs settled on the way to a plan.
package earlier

import (
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// DirectionOption is the flag with which the operator names a direction.
const DirectionOption = "direction"

// Requirements returns those of the task's latest discovery that has any.
func Requirements(h phases.History) []schemas.StatedRequirement {
	for _, s := range slices.Backward(h) {
		if s.Type != route.Requirements {
			continue
		}
		if body, _ := run.Body[schemas.RequestAnalysis](s); len(body.Requirements) > 0 {
			return body.Requirements
		}
	}
	return nil
}

// Direction returns the last one picked or planned, or "". A selection that ended with no pick puts the earlier ones in doubt.
func Direction(h phases.History) string {
	for _, s := range slices.Backward(h) {
		switch {
		case s.Type == route.Planning:
			return s.Request.Options[DirectionOption]
		case s.Type == route.OptionSelection && s.Outcome != nil:
			selection, _ := run.Body[schemas.Selection](s)
			return picked(selection)
		}
	}
	return ""
}

func picked(selection schemas.Selection) string {
	for _, d := range selection.Directions {
		if d.ID == selection.Picked {
			return strings.TrimSpace(d.Title + "\n\n" + d.Detail)
		}
	}
	return ""
}
