package checks

import (
	"fmt"
	"regexp"
	"slices"
	"sync"

	"okstra/internal/run"
	"okstra/phases/internal/gate"
)

var qaResult = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*QA-RESULT:\s*(PASS|FAIL)\b`) })

// read says what the result of a command shows, and why.
func read(kind gate.Kind, r run.Result) (gate.Result, string) {
	const notExecutable, notFound = 126, 127
	exit := fmt.Sprintf("exit code %d", r.ExitCode)
	said := qaResult().FindAllStringSubmatch(r.Output, -1)
	switch {
	case r.Failure != "":
		return gate.Inconclusive, r.Reason
	case r.ExitCode == notExecutable || r.ExitCode == notFound:
		return gate.Inconclusive, exit + ": the shell could not start it"
	case kind == gate.Red && r.ExitCode == 0:
		return gate.Failed, "the new tests already pass without the change"
	case kind == gate.Red:
		return gate.Passed, exit + ", as it must be without the change"
	case r.ExitCode != 0:
		return gate.Failed, exit
	case kind != gate.Conformance:
		return gate.Passed, exit
	case len(said) == 0:
		return gate.Failed, "it printed no QA-RESULT line"
	case slices.ContainsFunc(said, func(match []string) bool { return match[1] == "FAIL" }):
		return gate.Failed, "QA-RESULT: FAIL"
	default:
		return gate.Passed, "QA-RESULT: PASS"
	}
}
