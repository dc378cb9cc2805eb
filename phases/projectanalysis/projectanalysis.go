// Package projectanalysis is the task type that maps a project and numbers its features.
package projectanalysis

import (
	_ "embed"

	"okstra/phases"
	"okstra/phases/internal/survey"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type. It builds on the last map, whose features keep their ids.
func Type() phases.TaskType {
	return survey.Kind[schemas.ProjectMap]{Profile: profile, BuildsOn: "project-analysis", Topics: topics}.Type()
}

func topics(m schemas.ProjectMap) []survey.Topic {
	return []survey.Topic{
		{Title: "Components", Points: m.Components},
		{Title: "Entry points", Points: m.EntryPoints},
		{Title: "Dependencies", Points: m.Dependencies},
		{Title: "Integrations", Points: m.Integrations},
		{Title: "Features", Points: m.Features, Prefix: "PF"},
	}
}
