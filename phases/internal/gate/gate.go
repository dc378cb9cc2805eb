// Package gate reaches every verdict on code. It is one pure function over evidence, and is green only for what was shown.
package gate

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/text"
	"okstra/phases/internal/blockers"
	"okstra/schemas"
)

// Verdict is what a gate says of a change.
type Verdict string

// The verdicts that [Judge] gives. A failed change needs mending, a blocked one is not proven,
// and an undecided one waits for the operator's word on a finding.
const (
	Pass      Verdict = "PASS"
	Fail      Verdict = "FAIL"
	Blocked   Verdict = "blocked"
	Undecided Verdict = "undecided"
)

// Closed is the verdict on a stage that the operator closed by hand, and that no gate has seen.
const Closed Verdict = "closed"

// The verdicts of [Judgement.Acceptance], besides [Blocked].
const (
	Accepted    Verdict = "accepted"
	Conditional Verdict = "conditional-accept"
)

// Evidence is all that a verdict rests on. What is nil was not shown.
type Evidence struct {
	Asked  *Demand
	Checks Checks
	// Claims are what the change's author says that commands gave.
	Claims       []schemas.ClaimedCheck
	Review       *Review
	Requirements []Requirement
}

// A Demand is what has to be shown. It is put on record before anything runs, so that a result which is lost is missed.
type Demand struct {
	// Files are those that differ between the base and the head.
	Files  []string `json:"files,omitempty"`
	Checks Checks   `json:"checks,omitempty"`
	// Workflow1 marks a stored run that was held to its commands alone, and kept no list of files.
	Workflow1 bool `json:"-"`
}

// A Review is what the reviewers' findings have come to.
type Review struct {
	Holding   []blockers.Blocker
	Undecided []schemas.Finding
	// SetAside are the findings that were set aside, each with the reason.
	SetAside []string
}

// A Judgement is a verdict with its reasons.
type Judgement struct {
	Verdict  Verdict
	Failures []Failure
	Review
	// Risks are what could not be shown, and does not block.
	Risks []string
	// Standings has an entry for each of the evidence's requirements.
	Standings []Standing
}

// Judge reaches the verdict.
func Judge(e Evidence) Judgement {
	var j Judgement
	j.weighChecks(e)
	j.weighRequirements(e)
	if e.Review == nil {
		j.Verdict = Blocked
		return j
	}
	j.Review, j.Risks = *e.Review, append(j.Risks, e.Review.SetAside...)
	switch {
	case len(j.Holding) > 0 || slices.ContainsFunc(j.Failures, Failure.faultsChange):
		j.Verdict = Fail
	case len(j.Failures) > 0:
		j.Verdict = Blocked
	case len(j.Undecided) > 0:
		j.Verdict = Undecided
	default:
		j.Verdict = Pass
	}
	return j
}

// Acceptance returns the verdict in the words of a final verification, whose report may add conditions.
func (j Judgement) Acceptance(conditions []schemas.ReleaseCondition) Verdict {
	switch {
	case j.Verdict == Pass && len(conditions) == 0:
		return Accepted
	case j.Verdict == Pass || j.Verdict == Undecided:
		return Conditional
	default:
		return Blocked
	}
}

func (j *Judgement) fail(kind FailureKind, format string, args ...any) {
	j.Failures = append(j.Failures, Failure{Kind: kind, Text: fmt.Sprintf(format, args...)})
}

func (j *Judgement) weighChecks(e Evidence) {
	if e.Asked == nil {
		j.fail(NotShown, "there is no record of what had to be checked")
		return
	}
	for _, asked := range e.Asked.Checks {
		switch c := e.Checks.answerTo(asked); {
		case c.Result == Passed:
		case c.Advisory:
			j.Risks = append(j.Risks, c.String())
		default:
			j.Failures = append(j.Failures, c.Failure())
		}
	}
	j.Failures = append(j.Failures, Discrepancies(e.Claims, e.Checks)...)
	for _, file := range e.Asked.Files {
		if strings.HasPrefix(file, ".okstra/") && file != ".okstra/config.yaml" {
			j.fail(OwnFile, "%s is okstra's own, and must not be committed", file)
		}
	}
}

// answerTo returns a check that was asked for, with its result. One that has none is inconclusive.
func (checks Checks) answerTo(asked Check) Check {
	i := slices.IndexFunc(checks, func(c Check) bool {
		return c.Kind == asked.Kind && c.Command == asked.Command && c.Stage == asked.Stage && c.Advisory == asked.Advisory
	})
	if i < 0 {
		asked.Result, asked.Reason = Inconclusive, "its result is not on record"
		return asked
	}
	return checks[i]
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
				Text: fmt.Sprintf("the executor claimed %s for `%s`, and it %s when okstra ran it", claim, command, check.Result)})
			delete(claimed, command)
		}
	}
	return found
}
