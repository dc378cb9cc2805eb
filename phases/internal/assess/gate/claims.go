package gate

import (
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/text"
	"okstra/schemas"
)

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

// excuse returns how k accounts for a result that was not the one claimed, or "". A flaky test accounts only for a failure that names it.
func (k Known) excuse(c Check) string {
	switch flaky := text.Line(k.Flaky); {
	case text.Line(k.Command) != text.Line(c.Command):
		return ""
	case flaky != "" && (c.Result == Passed || strings.Contains(c.Output, flaky)):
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
		if claim == "" || check.Kind == Red || check.Advisory || check.Result == Inconclusive {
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
