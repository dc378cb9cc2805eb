// Package projectanalysis is the task type that maps a project and numbers its features.
package projectanalysis

import (
	_ "embed"

	"okstra/phases/internal/survey"
	"okstra/phases/lead"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type. It builds on the last map, whose features keep their ids.
func Type() lead.TaskType {
	return survey.Kind[schemas.ProjectMap]{Profile: profile, BuildsOn: "project-analysis", Sort: sorted}.Type()
}

func sorted(m schemas.ProjectMap) survey.Sorted {
	return survey.Sorted{Replies: m.Revision, Topics: []survey.Topic{
		{Title: "Components", Prefix: "PC", Points: m.Components},
		{Title: "Entry points", Prefix: "PE", Points: m.EntryPoints, Entered: true},
		{Title: "Dependencies", Prefix: "PD", Points: m.Dependencies},
		{Title: "Integrations", Prefix: "PI", Points: m.Integrations},
		{Title: "Features", Prefix: survey.FeaturePrefix, Points: m.Features},
		{Title: "Links", Prefix: "PL", Links: m.Links},
	}}
}
