// Package changeimpact is the task type that lists what a proposed change would touch.
package changeimpact

import (
	_ "embed"

	"okstra/phases"
	"okstra/phases/internal/survey"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() phases.TaskType {
	return survey.Kind[schemas.ChangeImpact]{Profile: profile, BuildsOn: "feature-analysis", Topics: topics}.Type()
}

func topics(i schemas.ChangeImpact) []survey.Topic {
	return []survey.Topic{
		{Title: "What it touches", Points: i.Touches},
		{Title: "What must stay", Points: i.MustStay},
		{Title: "Constraints for planning", Points: i.Constraints},
	}
}
