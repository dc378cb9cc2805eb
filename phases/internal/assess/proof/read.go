package proof

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
)

var qaResult = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*QA-RESULT:\s*(PASS|FAIL)\b`) })

// notStarted reports whether an exit code is the shell's own, for a program that it cannot find or run.
func notStarted(exitCode int) bool { return exitCode == 126 || exitCode == 127 }

// read says what the result of a command shows, and why.
func read(kind gate.Kind, r run.Result, tests testoutput.Reading) (gate.Result, string) {
	exit := fmt.Sprintf("exit code %d", r.ExitCode)
	switch {
	case r.Failure != "":
		return gate.Inconclusive, r.Reason
	case tests.Outcome == testoutput.ToolMissing:
		return gate.Inconclusive, fmt.Sprintf("%s: %s was not found", exit, tests.Missing)
	case notStarted(r.ExitCode):
		return gate.Inconclusive, exit + ": the shell could not start it"
	case kind == gate.Red:
		return readRed(r.ExitCode, exit, tests.Outcome)
	case r.ExitCode != 0:
		return gate.Failed, exit
	case kind == gate.Conformance:
		return readConformance(r.Output)
	default:
		return gate.Passed, exit
	}
}

func readRed(exitCode int, exit string, outcome testoutput.Outcome) (gate.Result, string) {
	switch {
	case exitCode == 0 && outcome == testoutput.NoTests:
		return gate.Failed, "no test ran: each is skipped, or the command finds none"
	case exitCode == 0:
		return gate.Failed, "they already pass without the change"
	case outcome == testoutput.NotBuilt || outcome == testoutput.NoTests:
		return gate.Passed, exit + ", before any test could run"
	default:
		return gate.Passed, exit
	}
}

func readConformance(output string) (gate.Result, string) {
	switch said := qaResult().FindAllStringSubmatch(output, -1); {
	case len(said) == 0:
		return gate.Failed, "it printed no QA-RESULT line"
	case slices.ContainsFunc(said, func(match []string) bool { return match[1] == "FAIL" }):
		return gate.Failed, "QA-RESULT: FAIL"
	}
	for _, line := range requirementLine().FindAllStringSubmatch(output, -1) {
		if line[2] == "FAIL" {
			return gate.Failed, text.Head(strings.TrimSpace(line[0]), longestRequirementLine)
		}
	}
	return gate.Passed, "QA-RESULT: PASS"
}

const longestRequirementLine = 200

var requirementLine = text.Pattern(`(?m)^\s*REQ ([^\s:]+):\s*(PASS|FAIL)\b.*`)

// unreported returns those of the requirements that output has no REQ line for.
func unreported(ids []string, output string) []string {
	lines := requirementLine().FindAllStringSubmatch(output, -1)
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
		return slices.ContainsFunc(lines, func(line []string) bool { return line[1] == id })
	})
}
