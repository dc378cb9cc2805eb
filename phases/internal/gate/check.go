package gate

import (
	"fmt"
	"slices"
	"strings"
)

// Kind is why a command is run, which says how its result is read.
type Kind string

// The kinds of check. Red runs on a stage's base, and Green is the same command at its head.
const (
	Validation  Kind = "validation"
	QA          Kind = "qa"
	Conformance Kind = "conformance"
	Red         Kind = "RED on the base"
	Green       Kind = "RED at the head"
)

// Result is what a check shows.
type Result string

// The results. An inconclusive check did not start or did not end, and proves nothing.
const (
	Passed       Result = "passed"
	Failed       Result = "failed"
	Inconclusive Result = "inconclusive"
)

// A Check is a command that the lead runs itself.
type Check struct {
	Kind    Kind   `json:"kind"`
	Command string `json:"command"`
	// Stage is 0 for a check of the whole task.
	Stage int `json:"stage,omitempty"`
	// Advisory marks one that needs an outside service, and so decides nothing.
	Advisory bool   `json:"advisory,omitempty"`
	Result   Result `json:"result,omitempty"`
	Reason   string `json:"reason,omitempty"`
	ExitCode int    `json:"exitCode"`
	Output   string `json:"output,omitempty"`
}

func (c Check) String() string {
	line := fmt.Sprintf("%s `%s` %s (%s)", c.Kind, c.Command, c.Result, c.Reason)
	if c.Advisory {
		line += ", as advice only"
	}
	return line
}

// Failure returns a check that did not pass as a cause of a verdict.
func (c Check) Failure() Failure {
	f := Failure{Kind: CheckFailed, Text: c.String(), Command: c.Command, Stages: []int{c.Stage}}
	if c.Result != Failed {
		f.Kind = CheckInconclusive
	}
	return f
}

// Checks are those of one run, in order.
type Checks []Check

// With returns the checks that have result and are more than advice.
func (checks Checks) With(result Result) Checks {
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return c.Advisory || c.Result != result })
}

// Tally sums the checks up in a few words.
func (checks Checks) Tally() string {
	var counts []string
	for _, result := range []Result{Failed, Inconclusive, Passed} {
		if n := len(checks.With(result)); n > 0 {
			counts = append(counts, fmt.Sprintf("%d %s", n, result))
		}
	}
	if counts == nil {
		return "no check ran"
	}
	return strings.Join(counts, ", ")
}
