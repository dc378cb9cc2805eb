package gate

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/internal/toolchain/lint"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// Kind is why a command is run, which says how its result is read.
type Kind string

// The kinds of check. Red runs new tests on the base, and Green is the same command at the head.
// Pre must pass on the base, before any edit.
const (
	Pre         Kind = "pre-validation"
	Validation  Kind = "validation"
	QA          Kind = "qa"
	Conformance Kind = "conformance"
	Red         Kind = "RED on the base"
	Green       Kind = "RED at the head"
)

// Result is what a check shows.
type Result string

// The results. A [Red] check has passed when its command failed. An inconclusive one did not start or did not end, and proves nothing.
const (
	Passed       Result = "passed"
	Failed       Result = "failed"
	Inconclusive Result = "inconclusive"
)

// A Check is a command that the lead runs itself.
type Check struct {
	Kind    Kind   `json:"kind"`
	Command string `json:"command"`
	// Stage is 0 for a check of the whole task. AlsoFor are the other stages that ask for the same command.
	Stage   int   `json:"stage,omitempty"`
	AlsoFor []int `json:"alsoFor,omitempty"`
	// Requires is what a conformance script needs.
	Requires []schemas.Resource `json:"requires,omitempty"`
	// Advisory marks one that needs an outside service, and so decides nothing.
	Advisory bool   `json:"advisory,omitempty"`
	Result   Result `json:"result,omitempty"`
	Reason   string `json:"reason,omitempty"`
	ExitCode int    `json:"exitCode"`
	Output   string `json:"output,omitempty"`
	// Tests is what the output says of the tests that ran.
	Tests testoutput.Reading `json:"tests,omitzero"`
	// Passes counts the tests that passed. Failing are those that failed whenever they ran, but for the AlreadyRed, which do so on the base too.
	// A command whose only failures are already red has passed, so a later failure of it shows something only if it is of another test.
	Passes     int               `json:"passes,omitempty"`
	Failing    []testoutput.Test `json:"failing,omitempty"`
	AlreadyRed []testoutput.ID   `json:"alreadyRed,omitempty"`
	// Flaky both failed and passed, and count for neither side. ByChance says that the command failed, and passed when it was run again.
	Flaky    []testoutput.ID `json:"flaky,omitempty"`
	ByChance bool            `json:"byChance,omitempty"`
	// ByExitCode marks a command that may run tests, with a runner that okstra does not know.
	ByExitCode bool `json:"byExitCode,omitempty"`
	// Proves are the requirements that a conformance script is to print a REQ line for, and Unreported those that it did not.
	Proves     []string `json:"proves,omitempty"`
	Unreported []string `json:"unreported,omitempty"`
	// Faults counts what a linter or a type check named.
	Faults *lint.Count `json:"faults,omitempty"`
	// FailsOnBase marks a command that fails without the change too. It has passed all the same if each test or fault that it names is an old one.
	FailsOnBase bool `json:"failsOnBase,omitempty"`
	// Complaints are the lines of such a failure that the base's lacks, and Complained is their digest.
	Complaints []string `json:"complaints,omitempty"`
	Complained string   `json:"complained,omitempty"`
}

// Purpose says in words why c was run.
func (c Check) Purpose() string {
	switch c.Kind {
	case Red:
		return "new tests without the change"
	case Green:
		return "new tests"
	default:
		return string(c.Kind)
	}
}

// Happened says in words what c's command did.
func (c Check) Happened() string {
	switch {
	case c.Result != Passed && c.Result != Failed:
		return "proved nothing"
	case c.Kind == Red && c.Result == Passed:
		return "failed, as they must"
	case c.Kind == Red:
		return "did not fail"
	case c.FailsOnBase && c.Result == Passed:
		return "passed, but for what is already red on the base"
	case c.FailsOnBase && c.Complained != "":
		return "failed, and says more than it does on the base"
	case c.FailsOnBase:
		return "failed, as it does on the base"
	case c.Result == Passed && c.ByChance:
		return "passed when it was run again"
	case c.Result == Passed && c.Tests.Outcome == testoutput.NoTests:
		return "ran no test"
	default:
		return string(c.Result)
	}
}

func (c Check) String() string {
	line := say.F("%s `%s` %s (%s)", c.Purpose(), c.Command, c.Happened(), c.Reason)
	if c.Kind != Red && len(c.Failing) > 0 {
		line = say.F("%s: %s", line, namesOf(idsOf(c.Failing)))
	}
	if c.Advisory {
		line = say.F("%s, %s", line, "as advice only")
	}
	return line
}

func (c Check) stages() []int { return append([]int{c.Stage}, c.AlsoFor...) }

// A failure keeps this much of the end of its command's output, for whoever is to mend it.
const longestFailure = 4 << 10

// Failure returns a check that did not pass as a cause of a verdict.
func (c Check) Failure() Failure {
	f := Failure{Kind: CheckFailed, Text: c.String(), Command: c.Command, Stages: c.stages(), Output: text.Tail(c.Output, longestFailure)}
	if slices.ContainsFunc(c.Failing, func(t testoutput.Test) bool { return t.Said != "" }) {
		f.Output = wordsOf(c.Failing)
	} else if len(c.Complaints) > 0 {
		f.Output = strings.Join(c.Complaints, "\n")
	}
	switch {
	case c.Result != Failed:
		f.Kind = CheckInconclusive
	case c.FailsOnBase:
		// A waiver of the old failure covers no new fault, and no new complaint.
		f.Hit = &Hit{Signal: FailsOnBase, About: c.Command}
		if c.Faults != nil && c.Faults.New > 0 {
			f.Hit.About += fmt.Sprintf(" (%d on new lines)", c.Faults.New)
		}
		if c.Complained != "" {
			f.Hit.About += fmt.Sprintf(" (and %s)", c.Complained)
		}
		f.Unmendable = f.Hit.About == c.Command
	}
	return f
}

// Checks are those of one change, in order.
type Checks []Check

// Distinct returns checks of the head with each command once, read in the strictest way that any of them asks for.
func (checks Checks) Distinct() Checks {
	var distinct Checks
	for _, c := range checks {
		i := slices.IndexFunc(distinct, func(other Check) bool { return other.Command == c.Command })
		switch {
		case i < 0:
			distinct = append(distinct, c)
		case c.Advisory:
		case distinct[i].Advisory:
			distinct[i] = c
		default:
			first := &distinct[i]
			if c.Kind == Conformance {
				first.Kind, first.Proves = Conformance, c.Proves
			}
			if !slices.Contains(first.stages(), c.Stage) {
				first.AlsoFor = append(slices.Clone(first.AlsoFor), c.Stage)
			}
		}
	}
	return distinct
}

// Where returns the checks for which keep holds.
func (checks Checks) Where(keep func(Check) bool) Checks {
	return slices.DeleteFunc(slices.Clone(checks), func(c Check) bool { return !keep(c) })
}

// With returns the checks that have result and are more than advice.
func (checks Checks) With(result Result) Checks {
	return checks.Where(func(c Check) bool { return !c.Advisory && c.Result == result })
}

// OnlyRed reports whether c is let through only because the base fails as it does, with no test that passes.
func (c Check) OnlyRed() bool { return c.Result == Passed && c.FailsOnBase && c.Passes == 0 }

// Tally sums the checks up in a few words.
func (checks Checks) Tally() string {
	var counts []string
	formats := map[Result]string{Failed: "%d failed", Inconclusive: "%d inconclusive", Passed: "%d passed"}
	for _, result := range []Result{Failed, Inconclusive, Passed} {
		if n := len(checks.With(result).Where(func(c Check) bool { return !c.OnlyRed() })); n > 0 {
			counts = append(counts, say.F(formats[result], n))
		}
	}
	if n := len(checks.Where(Check.OnlyRed)); n > 0 {
		counts = append(counts, say.F("%d already red", n))
	}
	if counts == nil {
		return "no check ran"
	}
	return say.Join(counts, ", ")
}

// answering returns the checks that d asks for, with their results. One that has none, or no reading of its output, is inconclusive.
func (checks Checks) answering(d Demand) Checks {
	readings := []testoutput.Outcome{testoutput.Unknown, testoutput.Passed, testoutput.Failed, testoutput.NoTests, testoutput.NotBuilt, testoutput.ToolMissing}
	answers, left := slices.Clone(d.Checks), slices.Clone(checks)
	for i, a := range answers {
		found := slices.IndexFunc(left, func(c Check) bool {
			return c.Kind == a.Kind && c.Command == a.Command && c.Advisory == a.Advisory && slices.Contains(readings, c.Tests.Outcome)
		})
		if found < 0 {
			answers[i].Result, answers[i].Reason = Inconclusive, "its result is not on record"
			continue
		}
		answers[i] = left[found]
		left = slices.Delete(left, found, found+1)
	}
	return answers
}

// KnownFile, at the top of a project, is its record of the commands that do not always give the same result.
const KnownFile = ".known-failures.yaml"

// A Known is an entry of that record.
type Known struct {
	Command string `json:"command" yaml:"command"`
	// Flaky names a test of the command. Environment says how a worker's machine differs from okstra's checkout.
	Flaky       string `json:"flaky,omitempty" yaml:"flaky"`
	Environment string `json:"environment,omitempty" yaml:"environment"`
}

// Whole reports whether k has a command and a cause. A mere true or false is none.
func (k Known) Whole() bool {
	bare := func(cause string) bool {
		return slices.Contains([]string{"true", "false", "yes", "no"}, strings.ToLower(cause))
	}
	return strings.TrimSpace(k.Command) != "" && strings.TrimSpace(k.Flaky+k.Environment) != "" && !bare(k.Flaky) && !bare(k.Environment)
}

// NamesFlaky reports whether k has a flaky test of the command, and its output names that.
func (k Known) NamesFlaky(command, output string) bool {
	return text.Line(k.Command) == text.Line(command) && text.Line(k.Flaky) != "" && strings.Contains(output, text.Line(k.Flaky))
}

// excuse returns how k accounts for a result that was not the one claimed, or "". A flaky test accounts only for a failure that names it.
func (k Known) excuse(c Check) string {
	switch flaky := text.Line(k.Flaky); {
	case text.Line(k.Command) != text.Line(c.Command):
		return ""
	case flaky != "" && (c.Result == Passed || k.NamesFlaky(c.Command, c.Output)):
		return say.F("%s is flaky", flaky)
	default:
		return text.Line(k.Environment)
	}
}

// Discrepancies lists where the author's last word on a command is not what the lead saw at the head.
func Discrepancies(claims []schemas.ClaimedCheck, checks Checks) []Failure {
	claimed := map[string]schemas.PassFail{}
	for _, claim := range claims {
		claimed[text.Line(claim.Command)] = claim.Result
	}
	var found []Failure
	for _, check := range checks {
		command := text.Line(check.Command)
		claim := claimed[command]
		eitherIsTrue := check.Result == Passed && (check.FailsOnBase || check.ByChance)
		if claim == "" || check.Kind == Red || check.Advisory || check.Result == Inconclusive || eitherIsTrue {
			continue
		}
		if (claim == schemas.Pass) != (check.Result == Passed) {
			found = append(found, Failure{Kind: FalseClaim, Command: check.Command,
				Text: say.F("the executor claimed %s for `%s`, and it %s when okstra ran it", claim, command, check.Result)})
			delete(claimed, command)
		}
	}
	return found
}

// weighClaims sets aside the discrepancies that the project has on record. A check that failed stays failed.
func (j *Judgement) weighClaims(e Evidence) {
	for _, f := range Discrepancies(e.Claims, e.Checks) {
		c := e.Checks[slices.IndexFunc(e.Checks, func(c Check) bool { return c.Kind != Red && c.Command == f.Command })]
		if i := slices.IndexFunc(e.Asked.Known, func(k Known) bool { return k.excuse(c) != "" }); i >= 0 {
			j.warn("%s; that is set aside by %s: %s", f.Text, KnownFile, e.Asked.Known[i].excuse(c))
		} else {
			j.Failures = append(j.Failures, f)
		}
	}
}
