// Package catalog lists the task types.
package catalog

import (
	"okstra/phases"
	"okstra/phases/erroranalysis"
)

// Types returns every task type, in lifecycle order.
func Types() []phases.TaskType {
	return []phases.TaskType{
		erroranalysis.Type(),
	}
}
