package stages

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases"
	"okstra/prompts"
	"okstra/schemas"
)

// A check's record keeps this much of the end of its output. The lead's log has the rest.
const longestOutput = 6 << 10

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

// Checks are those of one run, in order.
type Checks []Check

// ChecksKey is the key of the step in which a run has its checks run.
const ChecksKey = "checks"

// Checked returns the checks that a run has run, with their results.
func Checked(s run.State) Checks {
	checks, _ := run.Recall[Checks](s, ChecksKey)
	return checks
}

// ChecksOf returns the validation and conformance checks of a stage.
func ChecksOf(stage schemas.Stage) Checks {
	var checks Checks
	for _, command := range stage.Validation {
		checks = append(checks, Check{Kind: Validation, Command: command, Stage: stage.Number})
	}
	if c := stage.Conformance; c.Command != "" {
		checks = append(checks, Check{Kind: Conformance, Command: c.Command, Stage: stage.Number, Advisory: c.NeedsService})
	}
	return checks
}

// GreenChecks returns the commands of a stage's RED: steps, as checks of its head.
func GreenChecks(stage schemas.Stage) Checks {
	var checks Checks
	for _, step := range RedSteps(stage) {
		checks = append(checks, Check{Kind: Green, Command: step.Command, Stage: stage.Number})
	}
	return checks
}

// QAChecks returns the config's checks.
func QAChecks(cfg config.Config) Checks {
	var checks Checks
	for _, qa := range cfg.QA {
		checks = append(checks, Check{Kind: QA, Command: qa.Command})
	}
	return checks
}

// Run runs the checks in dir and returns them with their results. A command that several share runs once.
func (checks Checks) Run(ctx context.Context, l *phases.Lead, key, dir string) (Checks, error) {
	ran := make(Checks, len(checks))
	for i, c := range checks {
		first := slices.IndexFunc(checks, func(other Check) bool { return other.Command == c.Command })
		result, err := l.Command(ctx, fmt.Sprintf("%s-%d", key, first+1), dir, c.Command)
		if err != nil {
			return nil, err
		}
		c.Command, c.ExitCode, c.Output = l.Redact(c.Command), result.ExitCode, text.Tail(result.Output, longestOutput)
		c.Result, c.Reason = judge(c.Kind, result)
		ran[i] = c
	}
	return ran, nil
}

var qaResult = regexp.MustCompile(`(?m)^\s*QA-RESULT:\s*(PASS|FAIL)\b`)

func judge(kind Kind, r run.Result) (Result, string) {
	const notExecutable, notFound = 126, 127
	exit := fmt.Sprintf("exit code %d", r.ExitCode)
	said := qaResult.FindAllStringSubmatch(r.Output, -1)
	switch {
	case r.Failure != "":
		return Inconclusive, r.Reason
	case r.ExitCode == notExecutable || r.ExitCode == notFound:
		return Inconclusive, exit + ": the shell could not start it"
	case kind == Red && r.ExitCode == 0:
		return Failed, "the new tests already pass without the change"
	case kind == Red:
		return Passed, exit + ", as it must be without the change"
	case r.ExitCode != 0:
		return Failed, exit
	case kind != Conformance:
		return Passed, exit
	case len(said) == 0:
		return Failed, "it printed no QA-RESULT line"
	case slices.ContainsFunc(said, func(match []string) bool { return match[1] == Fail }):
		return Failed, "QA-RESULT: FAIL"
	default:
		return Passed, "QA-RESULT: PASS"
	}
}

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

// Attachment gives the checks to a worker, who may be unable to run anything.
func (checks Checks) Attachment() prompts.Attachment {
	var all strings.Builder
	for _, c := range checks {
		fmt.Fprintf(&all, "## %s\n%s\n\n", c, c.Output)
	}
	return prompts.Attachment{Title: "What okstra ran itself: " + checks.Tally(), Text: strings.TrimSpace(all.String())}
}

// Section lays the checks out, with the output of those that did not pass.
func (checks Checks) Section() schemas.Section {
	blocks := []schemas.Block{{Table: schemas.NewTable([]string{"Check", "Command", "Result", "Why"}, checks, func(c Check) []string {
		if c.Advisory {
			c.Kind += " (advice)"
		}
		return []string{string(c.Kind), c.Command, string(c.Result), c.Reason}
	})}}
	for _, c := range checks {
		if c.Result != Passed {
			blocks = append(blocks, schemas.Block{Caption: fmt.Sprintf("%s: %s", c.Kind, c.Command), Code: c.Output})
		}
	}
	if len(checks) == 0 {
		blocks = []schemas.Block{{Text: "Nothing: neither a plan nor the config's qa names a command, and okstra guesses none."}}
	}
	return schemas.Section{Title: "What okstra ran", Blocks: blocks}
}
