// Package changeimpact is the task type that lists what a proposed change would touch.
package changeimpact

import (
	_ "embed"

	"okstra/phases/internal/survey"
	"okstra/phases/lead"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() lead.TaskType {
	return survey.Kind[schemas.ChangeImpact]{Profile: profile, BuildsOn: "feature-analysis", Sort: sorted, HandOn: handOn}.Type()
}

const (
	touches  = "What it touches"
	unknowns = "Unknowns"
)

func sorted(i schemas.ChangeImpact) survey.Sorted {
	return survey.Sorted{Replies: i.Revision, Topics: []survey.Topic{
		{Title: touches, Prefix: "CT", Points: i.Touches},
		{Title: "What must stay", Prefix: "CM", Points: i.MustStay},
		{Title: "Constraints for planning", Prefix: "CC", Points: i.Constraints},
		{Title: unknowns, Prefix: "CU", Points: i.Unknowns},
	}}
}

// forPlanning is all that a later task type is told, so that the analysis bounds a plan and does not suggest one.
type forPlanning struct {
	Constraints []string `json:"constraints"`
	Unknowns    []string `json:"unknowns"`
}

// handOn counts what must stay as a constraint, and a constraint that the vote left undecided as an unknown.
func handOn(parts []survey.Part) any {
	handed := forPlanning{Constraints: []string{}, Unknowns: []string{}}
	for _, part := range parts {
		for _, entry := range part.Entries {
			switch {
			case part.Title == touches:
			case part.Title == unknowns || entry.Uncertain:
				handed.Unknowns = append(handed.Unknowns, entry.String())
			default:
				handed.Constraints = append(handed.Constraints, entry.String())
			}
		}
	}
	return handed
}
