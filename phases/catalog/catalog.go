// Package catalog lists the task types.
package catalog

import (
	"okstra/phases/changeimpact"
	"okstra/phases/erroranalysis"
	"okstra/phases/featureanalysis"
	"okstra/phases/finalverification"
	"okstra/phases/fix"
	"okstra/phases/handoff"
	"okstra/phases/implementation"
	"okstra/phases/improvement"
	"okstra/phases/lead"
	"okstra/phases/optionselection"
	"okstra/phases/planning"
	"okstra/phases/projectanalysis"
	"okstra/phases/requirements"
	"okstra/phases/review"
	"okstra/phases/ship"
	"okstra/phases/techverification"
)

// Types returns every task type, in lifecycle order.
func Types() []lead.TaskType {
	return []lead.TaskType{
		fix.Type(),
		ship.Type(),
		review.Type(),
		projectanalysis.Type(),
		featureanalysis.Type(),
		changeimpact.Type(),
		improvement.Type(),
		requirements.Type(),
		erroranalysis.Type(),
		optionselection.Type(),
		techverification.Type(),
		planning.Type(),
		implementation.Type(),
		finalverification.Type(),
		handoff.Type(),
	}
}
