package testoutput

import (
	"slices"
	"strings"
)

// An Outcome is what a test command did.
type Outcome string

// The outcomes.
const (
	Unknown     Outcome = "unknown" // only the exit code speaks
	Passed      Outcome = "passed"
	Failed      Outcome = "failed"       // a test ran and failed, whatever the exit code
	NoTests     Outcome = "no-tests"     // none was found, or all were skipped
	NotBuilt    Outcome = "not-built"    // it failed only to import or compile
	ToolMissing Outcome = "tool-missing" // a program that the command needs is not there
)

// A Reading sums up a Report, and is small enough for the journal.
type Reading struct {
	Outcome Outcome `json:"outcome"`
	Missing string  `json:"missing,omitempty"` // the tool, or the module that could not be imported
	Skips   int     `json:"skips,omitempty"`
	// Skipped names as many of them as the runner does, up to mostSkipped.
	Skipped []string `json:"skipped,omitempty"`
}

const mostSkipped = 1000

// Reading says what the report and the command's exit code come to.
func (r Report) Reading(exitCode int) Reading {
	return r.reading(exitCode, func(t Test) bool { return t.Status == Unbuilt && !t.Began })
}

// RedReading is [Report.Reading] for new tests on code that lacks their subject, where a call of
// a missing function shows no more than a failure to compile does.
func (r Report) RedReading(exitCode int) Reading {
	return r.reading(exitCode, func(t Test) bool { return t.Status == Unbuilt })
}

func (r Report) reading(exitCode int, isUnbuilt func(Test) bool) Reading {
	reading := Reading{Outcome: Unknown, Skips: r.Counts.Skipped}
	failed, unbuilt := 0, 0
	for _, t := range r.Tests {
		switch {
		case isUnbuilt(t):
			unbuilt++
		case t.Status.Failed():
			failed++
		case t.Status == Skip && t.Name != "" && len(reading.Skipped) < mostSkipped:
			reading.Skipped = append(reading.Skipped, t.Name)
		}
	}
	if failed+unbuilt == 0 && (!r.Unloaded || exitCode == 0) {
		failed = r.Counts.Failed
	}
	switch {
	case exitCode != 0 && failed == 0 && r.Tool != "":
		reading.Outcome, reading.Missing = ToolMissing, r.Tool
	case failed > 0:
		reading.Outcome = Failed
	case unbuilt > 0 || exitCode != 0 && r.Unloaded:
		reading.Outcome, reading.Missing = NotBuilt, r.Module
	case len(r.Runners) > 0 && r.Counts.Passed == 0 && !r.Cut:
		reading.Outcome = NoTests
	case exitCode == 0 && r.Counts.Passed > 0:
		reading.Outcome = Passed
	}
	return reading
}

// Read is [Report.Reading] for output that is already whole.
func Read(output string, exitCode int) Reading { return Parse(output).Reading(exitCode) }

// WasSkipped reports whether the output names the test as skipped, alone or after its file, class or suite.
func (r Reading) WasSkipped(test string) bool {
	return slices.ContainsFunc(r.Skipped, func(name string) bool {
		before, ok := strings.CutSuffix(name, test)
		return ok && (before == "" || strings.HasSuffix(before, "::") || strings.HasSuffix(before, " > "))
	})
}
