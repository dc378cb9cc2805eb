package check

import (
	"cmp"
	"slices"

	"okstra/internal/list"
	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/subject"
	"okstra/schemas"
)

// Verdict is what a check comes to.
type Verdict string

// The verdicts. A held change fails only by what the operator may waive, and a blocked one could not be checked.
const (
	Pass             = Verdict(gate.Pass)
	Fail             = Verdict(gate.Fail)
	Blocked          = Verdict(gate.Blocked)
	Held     Verdict = "held"
	NoChange Verdict = "no-change"
)

// A Result is all that a check has to tell. Its JSON is a promise.
type Result struct {
	Verdict Verdict       `json:"verdict"`
	Proof   schemas.Proof `json:"proof"`
	Tests   gate.Tests    `json:"tests"`
	Subject *Subject      `json:"subject,omitempty"`
	// Ran says in one line what was run, and Error why a check did not come to its end.
	Ran      string        `json:"ran,omitempty"`
	Error    string        `json:"error,omitempty"`
	Failures []Failure     `json:"failures,omitempty"`
	Unheld   []gate.Lines  `json:"unheld,omitempty"`
	Waived   []gate.Waived `json:"waived,omitempty"`
	Warnings []string      `json:"warnings,omitempty"`
	// Notes say where the commands came from, and what was left out.
	Notes []string `json:"notes,omitempty"`
	// redBefore says that a command fails without the change too.
	redBefore bool
}

// A Subject is the change that was checked.
type Subject struct {
	Kind subject.Kind `json:"kind"`
	Name string       `json:"name"`
	Base string       `json:"base"`
	Head string       `json:"head"`
	// Uncommitted marks a Head that okstra made of the operator's files.
	Uncommitted bool `json:"uncommitted,omitempty"`
	Files       int  `json:"files"`
}

// A Failure keeps the change from passing.
type Failure struct {
	Kind     gate.FailureKind `json:"kind"`
	Text     string           `json:"text"`
	Command  string           `json:"command,omitempty"`
	Output   string           `json:"output,omitempty"`
	Waivable bool             `json:"waivable,omitempty"`
	// Tests are those that fail in its command, with what each said.
	Tests []testoutput.Test `json:"tests,omitempty"`
}

// Stopped returns r as that of a check which did not come to its end.
func (r Result) Stopped(err error) Result {
	r.Verdict, r.Proof, r.Error = Blocked, schemas.ProofNone, err.Error()
	return r
}

func (r *Result) take(a assess.Assessment) {
	r.Verdict, r.Proof, r.Tests, r.Ran = verdictOf(a.Judgement), cmp.Or(a.Proof, schemas.ProofNone), a.Tests, a.Ran
	r.redBefore = slices.ContainsFunc(a.Evidence.Checks, func(c gate.Check) bool { return c.FailsOnBase })
	r.Unheld, r.Waived, r.Warnings = a.Unheld, a.Waived, slices.Concat(a.Risks, a.Warnings)
	r.Warnings = slices.DeleteFunc(r.Warnings, func(w string) bool { return slices.Contains(a.Tests.Repeated, w) })
	r.Failures = list.Map(a.Failures, func(f gate.Failure) Failure {
		ran, _ := list.Find(a.Evidence.Checks, func(c gate.Check) bool { return c.Failure().Text == f.Text })
		if f.Hit != nil && f.Hit.Signal == gate.OldTestsFail {
			silenced := list.Where(a.Evidence.Compared.Old, func(t gate.OldTest) bool { return slices.Contains(a.Tests.Silenced, t.ID) })
			ran.Failing = list.Map(silenced, func(t gate.OldTest) testoutput.Test { return t.Test })
		}
		return Failure{Kind: f.Kind, Text: f.Text, Command: f.Command, Output: f.Output, Waivable: f.Hit != nil, Tests: ran.Failing}
	})
}

// lacksNothing reports whether the commands had all that they need: the head passes, or else the base does.
func (r Result) lacksNothing() bool {
	return r.Verdict != Blocked && !r.redBefore && (r.Verdict != Fail || r.Tests.Passed > 0)
}

func verdictOf(j gate.Judgement) Verdict {
	if len(j.Failures) > 0 && j.OnlyWaivable() {
		return Held
	}
	return Verdict(j.Verdict)
}
