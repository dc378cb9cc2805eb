// Package gate reaches every verdict on code. It is one pure function over evidence, and is green only for what was shown.
package gate

import (
	"slices"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/code/diff"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/toolchain/lint"
	"okstra/internal/toolchain/testoutput"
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

// Closed is the verdict on a stage that the operator closed by hand, whatever its commands gave.
const Closed Verdict = "closed"

// The verdicts of [Judgement.Acceptance], besides [Blocked].
const (
	Accepted    Verdict = "accepted"
	Conditional Verdict = "conditional-accept"
)

// Evidence is all that a verdict rests on. What is nil was not shown.
type Evidence struct {
	Asked    *Demand
	Checks   Checks
	Scan     *Scan
	Probe    *Probe
	Compared *Comparison
	// Whole, if set, is what was shown of the work that the change is the last part of.
	Whole *Evidence
	// Stopped, if set, is the command with which the operator cut the checks short. Then none of them counts.
	Stopped string
	// Claims are what the change's author says that commands gave.
	Claims []schemas.ClaimedCheck
	// Hooks are the commit hooks that refused it.
	Hooks  []Hook
	Review *Review
	// NeedsNoReview marks a check, which has no worker.
	NeedsNoReview bool
	Requirements  []Requirement
	Waivers       []Waiver
	// Confined is the sandbox of the commands, or nil if none was run or that is not on record.
	Confined *run.Confinement
}

// Bar is how much a change has to show.
type Bar string

// The bars.
const (
	// Full asks for checks that pass, for proof that they could have failed, and for a review.
	Full Bar = ""
	// Merged is for a merge of work whose parts have each cleared the full bar. Its commands must pass, but for those that fail on the base too.
	Merged Bar = "merged"
	// Closing is for work that the operator has declared finished. Its commands are run, and decide nothing.
	Closing Bar = "closing"
)

// A Demand is what has to be shown. It is put on record before anything runs, so that a result which is lost is missed.
type Demand struct {
	Bar  Bar                `json:"bar,omitempty"`
	Kind schemas.ChangeKind `json:"kind,omitempty"`
	// Refused, if set, says why nothing of the change is run.
	Refused string `json:"refused,omitempty"`
	// Files are those that differ between the base and the head, and TestFiles those that the scan must account for.
	Files     []string `json:"files,omitempty"`
	TestFiles []string `json:"testFiles,omitempty"`
	Checks    Checks   `json:"checks,omitempty"`
	// HasCode says that production code or tests changed, and NoQA that the config has no qa.
	HasCode bool `json:"hasCode,omitempty"`
	NoQA    bool `json:"noQA,omitempty"`
	// Probed is unset only in what a release stored.
	Probed bool `json:"probed,omitempty"`
	// Compared asks for what the old tests say of the change.
	Compared bool `json:"compared,omitempty"`
	// NoNewTest says that no test changed but for comments, and Belying are the files that belie the Kind.
	NoNewTest bool     `json:"noNewTest,omitempty"`
	Belying   []string `json:"belying,omitempty"`
	// Break are the production files that the checks must be shown to see. Unplanned work promised no test, and weak ones do not block it.
	Break     []string `json:"break,omitempty"`
	Unplanned bool     `json:"mayBeBlind,omitempty"`
	// Strict are the ids of the mutants that must each be caught, and Inherited is the proof of the stages of a change that is proven.
	Mutation  Mutation      `json:"mutation,omitempty"`
	Strict    []string      `json:"strict,omitempty"`
	Inherited schemas.Proof `json:"inherited,omitempty"`
	// Unconformed are the new calls to real things in a stage that has no conformance script.
	Unconformed []boundary.Touch `json:"unconformed,omitempty"`
	// With MayLackConformance, those calls are named as not shown, and do not block.
	MayLackConformance bool `json:"mayLackConformance,omitempty"`
	// Skipped are the qa commands that were refused, and Unconfigured the kinds of check that no command is.
	Skipped      []string    `json:"skipped,omitempty"`
	Unconfigured []lint.Kind `json:"unconfigured,omitempty"`
	// Known is what the base has in [KnownFile].
	Known []Known `json:"known,omitempty"`
	// Cautions are what is amiss with the commands or with that file. None blocks.
	Cautions []string `json:"cautions,omitempty"`
	// Cut are the files of which reviewers were not given the whole diff.
	Cut []diff.Omission `json:"cut,omitempty"`
}

// A Judgement is a verdict with its reasons.
type Judgement struct {
	Verdict  Verdict
	Failures []Failure
	Review
	Proof schemas.Proof
	Tests Tests
	// Unheld are the changed lines that can be undone with no new test failing.
	Unheld []Lines
	// Ran says in one line what was run and what was not.
	Ran string
	// Risks are what could not be shown here, and Warnings what else a reader should know. Neither blocks.
	Risks, Warnings []string
	// BlocksIf says of each risk what would make it a blocker.
	BlocksIf map[string]string
	// Standings has an entry for each of the evidence's requirements.
	Standings []Standing
}

// Judge reaches the verdict.
func Judge(e Evidence) Judgement {
	j := Judgement{BlocksIf: map[string]string{}}
	if e.Review != nil {
		j.Review = *e.Review
	}
	if e.Asked == nil {
		e.Asked = &Demand{}
		j.fail(NotShown, "there is no record of what had to be checked")
	}
	if e.Asked.Refused != "" {
		j.fail(NoEvidence, "%s", e.Asked.Refused)
		j.Verdict, j.Proof, j.Ran = Fail, schemas.ProofNone, "Nothing of it was run."
		return j
	}
	if e.Stopped != "" {
		j.Failures = append(j.Failures, Failure{
			Kind: CheckInconclusive, Command: e.Stopped, Unmendable: true, Text: say.F("you stopped `%s`, so the checks show nothing", e.Stopped),
		})
		if j.Verdict, j.Proof, j.Ran = Blocked, schemas.ProofNone, "Its checks were stopped."; len(j.Holding) > 0 {
			j.Verdict = Fail
		}
		return j
	}
	e.Checks = e.Checks.answering(*e.Asked)
	j.weighChecks(e)
	j.weighTests(e)
	if e.Asked.Bar == Full {
		j.weighFiles(*e.Asked)
		j.weighProof(e)
	}
	j.weighConformance(e)
	j.weighHooks(e.Hooks)
	if e.Whole != nil {
		for _, f := range Judge(*e.Whole).Failures {
			if !slices.ContainsFunc(j.Failures, func(own Failure) bool { return own.Text == f.Text }) {
				j.Failures = append(j.Failures, f)
			}
		}
	}
	j.waive(e.Waivers)
	j.Proof = proofOf(e, j.Failures)
	j.weighRequirements(e)
	j.weighObjections()
	j.Ran = ran(e, j.Proof)
	switch {
	case e.Asked.Bar == Closing:
		j.Verdict = Closed
	case len(j.Holding) > 0 || slices.ContainsFunc(j.Failures, Failure.faultsChange):
		j.Verdict = Fail
	case len(j.Failures) > 0 || (e.Review == nil && !e.NeedsNoReview && e.Asked.Bar != Merged):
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

// OnlyWaivable reports whether waivers alone could clear all that the lead found itself.
func (j Judgement) OnlyWaivable() bool {
	return !slices.ContainsFunc(j.Failures, func(f Failure) bool { return f.Hit == nil })
}

// Unmendable reports whether the change has failed, and only for what its author could do nothing about.
func (j Judgement) Unmendable() bool {
	return len(j.Holding) == 0 && len(j.Failures) > 0 && !slices.ContainsFunc(j.Failures, func(f Failure) bool { return !f.Unmendable })
}

// Mendable reports whether anything stands against the change that its author can be sent to mend.
func (j Judgement) Mendable() bool {
	return len(j.Holding) > 0 || slices.ContainsFunc(j.Failures, Failure.Mendable)
}

// Clearable reports whether the operator's answers alone could let the change pass.
func (j Judgement) Clearable() bool { return len(j.Holding) == 0 && j.OnlyWaivable() }

func (j *Judgement) fail(kind FailureKind, format string, args ...any) {
	j.Failures = append(j.Failures, Failure{Kind: kind, Text: say.F(format, args...)})
}

func (j *Judgement) hit(kind FailureKind, hit Hit, format string, args ...any) {
	j.Failures = append(j.Failures, Failure{Kind: kind, Hit: &hit, Text: say.F(format, args...)})
}

func (j *Judgement) warn(format string, args ...any) {
	j.Warnings = append(j.Warnings, say.F(format, args...))
}

func (j *Judgement) risk(what, blocksIf string) {
	j.Risks, j.BlocksIf[what] = append(j.Risks, what), blocksIf
}

func (j *Judgement) weighChecks(e Evidence) {
	j.Warnings = append(j.Warnings, e.Asked.Cautions...)
	for _, c := range e.Checks {
		switch {
		case c.Advisory && c.Result != Passed:
			j.risk(c.String(), say.F("`%s` fails when it is run again with its service at hand", c.Command))
		case c.Advisory:
		case c.FailsOnBase && c.Result == Failed && c.Complained == "" && e.Asked.Bar == Merged:
			j.warn("%s", c)
		case c.Result != Passed:
			j.Failures = append(j.Failures, c.Failure())
		case e.Asked.Bar != Full:
		case c.Kind != Red && c.Tests.Outcome == testoutput.NoTests && (c.Kind == Green || e.Asked.HasCode):
			j.hit(WeakTest, Hit{Signal: NoTestRan, About: c.Command}, "%s", c)
		}
	}
	j.weighClaims(e)
}

func (j *Judgement) weighFiles(d Demand) {
	for _, file := range d.Files {
		if strings.HasPrefix(file, ".okstra/") && file != ".okstra/config.yaml" {
			j.fail(OwnFile, "%s is okstra's own, and must not be committed", file)
		}
	}
	if len(d.Files) == 0 {
		j.fail(NoChange, "the change has no net diff")
	}
}
