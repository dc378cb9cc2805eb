package survey

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/scope"
)

// buildOnOption names the task whose analysis to build on, or is buildOnNothing.
const (
	buildOnOption  = "build-on"
	buildOnNothing = "none"
)

// Freshness says whether an earlier analysis saw the code as it is now.
type Freshness string

// The kinds of freshness.
const (
	Exact Freshness = "exact"
	Stale Freshness = "stale"
)

// A version is a state of the code. The tree tells apart uncommitted work on one commit.
type version struct {
	Commit string `json:"commit"`
	Tree   string `json:"tree"`
}

// A Source names the analysis that another was built on.
type Source struct {
	run.Ref
	Code      version   `json:"code"`
	Freshness Freshness `json:"freshness"`
}

// A Basis is an earlier analysis to build on.
type Basis struct {
	Source
	Within  scope.Scope `json:"within,omitzero"`
	Summary string      `json:"summary"`
	Parts   []Part      `json:"parts"`
}

// FeaturePrefix starts the id of a feature in a project's map.
const FeaturePrefix = "PF"

// Features returns the features of a project's map.
func (b *Basis) Features() []Entry {
	return slices.DeleteFunc(entriesOf(b.Parts), func(e Entry) bool { return !strings.HasPrefix(e.ID, FeaturePrefix+"-") })
}

// findBasis returns the newest analysis of taskType that the operator has not sent back: from the
// task that the request names, or else from its own task, its group or the project, in that order.
func findBasis(tasks *store.Store, taskType string, request run.Request) (*Basis, error) {
	switch name := request.Options[buildOnOption]; name {
	case buildOnNothing:
		return nil, nil
	case "":
		return nearest(tasks, tasks.Tasks(), taskType, request.Task), nil
	default:
		key, err := tasks.Resolve(name)
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", buildOnOption, err)
		}
		task, err := tasks.Task(key)
		basis := nearest(tasks, []store.Task{task}, taskType, key)
		if err == nil && basis == nil {
			err = fmt.Errorf("task %s has no %s to build on, and one that was sent back does not count; make one with `okstra run %s --task %s`",
				key, taskType, taskType, key)
		}
		return basis, err
	}
}

func nearest(tasks *store.Store, among []store.Task, taskType, own string) *Basis {
	usable := func(r run.Summary) bool {
		return r.Type == taskType && (r.Verdict == accepted || r.Verdict == unreviewed)
	}
	var runs []run.Summary
	for _, task := range among {
		runs = append(runs, list.Where(task.Runs, usable)...)
	}
	slices.SortFunc(runs, func(a, b run.Summary) int {
		return cmp.Or(cmp.Compare(distance(own, a.Task), distance(own, b.Task)), b.Started.Compare(a.Started))
	})
	for _, r := range runs {
		s, err := tasks.Load(r.Ref)
		if err != nil {
			continue // an older analysis will do
		}
		analysis, ok := product(taskType).Of(s)
		if start, err := inputsStep.Result(s); ok && err == nil {
			return &Basis{Source: Source{Ref: r.Ref, Code: start.Code}, Within: analysis.Within, Summary: s.Outcome.Summary, Parts: analysis.Parts}
		}
	}
	return nil
}

func distance(a, b string) int {
	switch {
	case a == b:
		return 0
	case store.Group(a) == store.Group(b):
		return 1
	default:
		return 2
	}
}
