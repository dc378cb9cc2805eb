// Package featureanalysis is the task type that traces one feature through the code.
package featureanalysis

import (
	"cmp"
	_ "embed"
	"fmt"
	"regexp"
	"strings"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/survey"
	"okstra/phases/lead"
	"okstra/schemas"
)

//go:embed profile.yaml
var profile string

// Type returns the task type.
func Type() lead.TaskType {
	return survey.Kind[schemas.FeatureTrace]{Profile: profile, BuildsOn: "project-analysis", Sort: sorted, Subject: feature}.Type()
}

func sorted(t schemas.FeatureTrace) survey.Sorted {
	return survey.Sorted{Replies: t.Revision, Topics: []survey.Topic{
		{Title: "Flow", Prefix: "FF", Points: t.Flow},
		{Title: "Rules", Prefix: "FR", Points: t.Rules},
		{Title: "State changes", Prefix: "FS", Points: t.StateChanges},
		{Title: "Outside calls", Prefix: "FO", Points: t.OutsideCalls},
		{Title: "Tests", Prefix: "FT", Points: t.Tests},
	}}
}

// feature looks up a PF-NNN at the start of --feature, or else of the brief. Other words stand for themselves.
func feature(request run.Request, brief string, projectMap *survey.Basis) (string, error) {
	named := request.Options["feature"]
	match := regexp.MustCompile(`(?i)^[\s#]*PF-0*(\d+)\b`).FindStringSubmatch(cmp.Or(named, brief))
	if match == nil {
		return named, nil
	}
	id := fmt.Sprintf("PF-%03s", match[1])
	if projectMap == nil {
		return "", run.Refuse(schemas.Blocked, "%s is a feature of a project analysis, and there is none to build on\n"+
			"make one with `okstra run project-analysis \"map the project\"`, or describe the feature in words", id)
	}
	var choices strings.Builder
	for _, entry := range projectMap.Features() {
		if entry.ID == id {
			return entry.String(), nil
		}
		fmt.Fprintf(&choices, "\n  %s  %s", entry.ID, text.Line(entry.Name))
	}
	return "", fmt.Errorf("%s has no feature %s; describe the feature in words, or choose from:%s", projectMap.Ref, id, cmp.Or(choices.String(), " none"))
}
