package demo

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/run/next"
)

// All is the goal of a demo that goes from the diagnosis to pushed branches, and then on to [Follow].
const All = "all"

const (
	diagnosisType = "error-analysis"
	handoffType   = "release-handoff"
)

// A scene is the script of one task type.
type scene struct {
	play func(call) (any, error)
	// brief starts a task of the scene's own. Without one, the scene lies on the road of the empty cart.
	brief string
}

var scenes = map[string]scene{
	fixType: {play: fix},
	Follow:  {},

	diagnosisType:                     {play: diagnose},
	"implementation-option-selection": {play: compare},
	"implementation-planning":         {play: plan},
	"implementation":                  {play: implement},
	"final-verification":              {play: accept},
	handoffType:                       {},

	reviewType: {play: reviewBranch},
	shipType:   {play: shipBranch},

	"requirements-discovery": {discover, "Checkout should cope better with odd carts."},
	"technical-verification": {experiment, "A division by zero aborts the shell that evaluates it."},
	"improvement-discovery":  {improve, "What in the shop is worth improving?"},
	"project-analysis":       {mapProject, "How is the shop put together?"},
	"feature-analysis":       {traceFeature, "How does free shipping work?"},
	"change-impact-analysis": {weighChange, "Base free shipping on the cart's total instead of its average."},
}

// Goals lists what a demo can show.
func Goals() []string { return append([]string{All}, slices.Sorted(maps.Keys(scenes))...) }

// Opening returns the first run of a demo that is to show goal, which is a fix when empty.
func Opening(goal string) (run.Request, error) {
	s, known := scenes[goal]
	switch {
	case !known && goal != "" && goal != All:
		return run.Request{}, fmt.Errorf("unknown demo %.60q; choose from: %s", goal, strings.Join(Goals(), ", "))
	case goal == "" || goal == fixType:
		return run.Request{Type: fixType, Task: "shop/fix", Brief: brief, Workers: workers[:2]}, nil
	case goal == Follow:
		return followOpening(), nil
	case s.brief != "":
		return run.Request{Type: goal, Task: "shop/" + goal, Brief: s.brief}, nil
	case goal == shipType:
		return shipOpening(), nil
	case goal == reviewType:
		return run.Request{Type: goal, Task: "shop/" + goal, Options: map[string]string{"target": reviewedBranch}}, nil
	default:
		return run.Request{Type: diagnosisType, Task: task, Brief: brief, Options: map[string]string{"repro": "sh test.sh"}}, nil
	}
}

// onward returns the run that takes a demo from s towards its goal, or nil when it is there or cannot go on.
func onward(goal string, s run.State) *run.Request {
	step := next.Of([]run.State{s}, "")
	if !step.Resumable() && (step.Kind != next.Start || goal == "" || goal == s.Type) {
		return nil
	}
	return &run.Request{Task: s.Task}
}

// First returns the run that a demo in a sample with these runs of the opening's task begins with.
func First(goal string, opening run.Request, history []run.State) run.Request {
	if len(history) == 0 {
		return opening
	}
	shipped := opening.Type == fixType && next.Of(history, "").Kind == next.Done
	if goal == All || goal == handoffType || shipped || onward(goal, history[len(history)-1]) != nil {
		return run.Request{Task: opening.Task}
	}
	return opening
}

// Then returns what has the demo in project go on to its next scene, and with steps also take its own steps towards goal.
// It leaves a run that has stopped where it is.
func Then(project, goal string, steps bool) func(run.State) *run.Request {
	return func(s run.State) *run.Request {
		switch done := goal == All && next.Of([]run.State{s}, "").Kind == next.Done; {
		case done && s.Type == handoffType:
			return new(shipOpening())
		case done && s.Type == shipType && UseForge(project) == nil:
			return new(followOpening())
		case s.Finished && steps:
			return onward(goal, s)
		default:
			return nil
		}
	}
}
