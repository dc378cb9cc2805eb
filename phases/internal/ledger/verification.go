package ledger

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// SubjectStep is the step in which a final verification fixes its [Subject].
var SubjectStep = run.Step[Subject]{Key: "subject"}

// LandingStep is the step in which a final verification looks whether the trunk has its work already.
var LandingStep = run.Step[Landing]{Key: "landing"}

// A Landing names the branch that has taken work in, which then needs no verdict. It is empty for other work.
type Landing struct {
	In     string `json:"in,omitempty"`
	Stages []int  `json:"stages,omitempty"`
	// Unshipped and Unbuilt are the task's other stages.
	Unshipped []int `json:"unshipped,omitempty"`
	Unbuilt   []int `json:"unbuilt,omitempty"`
}

// LandingOf returns what a final verification found to have landed, if anything.
func LandingOf(s run.State) (Landing, bool) {
	landing, err := LandingStep.Result(s)
	return landing, err == nil && landing.In != ""
}

// FinalStep is taken by a stage's run whose verifiers are also asked what a final verification would ask.
var FinalStep = run.Step[bool]{Key: "final"}

// A Subject is what a final verification looks at.
type Subject struct {
	// Scope is a stage's number, [All], or empty for a branch of the operator's own.
	Scope  string `json:"scope,omitempty"`
	Branch string `json:"branch"`
	// Trunk names what the work is meant for, and Base..Commit is the work.
	Trunk  string `json:"trunk"`
	Base   string `json:"base"`
	Commit string `json:"commit"`
	Stages []int  `json:"stages,omitempty"`
	// Tips holds each branch that went into Commit, and where it was then.
	Tips map[string]string `json:"tips"`
	// Waits is set for a revision that could not be put on Branch.
	Waits *Wait `json:"waits,omitempty"`
}

// Works returns the subject's own work, and then that of each other branch that went into it.
func (s Subject) Works() []Record {
	works := []Record{{Branch: s.Branch, Base: s.Base, Head: s.Commit}}
	if s.Waits != nil {
		works = append(works, Record{Base: s.Base, Head: s.Commit})
	}
	for _, branch := range slices.Sorted(maps.Keys(s.Tips)) {
		if branch != s.Branch && s.Tips[branch] != s.Base {
			works = append(works, Record{Branch: branch, Base: s.Base, Head: s.Tips[branch]})
		}
	}
	return works
}

// A Wait says on which other branch such a commit is, and where its own has stayed. Shipping moves that forward.
type Wait struct {
	On     string `json:"on"`
	Behind string `json:"behind"`
}

// Overtaken says what to do once branch has gained other commits.
func (w Wait) Overtaken(branch, task string) string {
	return say.F("Branch %s has gained commits, and the revision waits on %s. Merge that into it, and then: okstra recheck %s", branch, w.On, task)
}

// Name says what the subject is, within a sentence.
func (s Subject) Name() string {
	switch {
	case len(s.Stages) > 0:
		return Name(s.Stages...)
	case s.Branch != "":
		return say.F("branch %s", s.Branch)
	default:
		return say.F("commit %s", Short(s.Commit))
	}
}

// A Verification is the body of a final-verification report.
type Verification struct {
	Subject
	Verdict gate.Verdict `json:"verdict"`
	Checks  []string     `json:"checks,omitempty"`
	// Causes are what the lead found itself, and Failures the same in words.
	Causes        []gate.Failure             `json:"causes,omitempty"`
	Failures      []string                   `json:"failures,omitempty"`
	Blocking      []gate.Blocker             `json:"blocking,omitempty"`
	Conditions    []schemas.ReleaseCondition `json:"conditions,omitempty"`
	ResidualRisks []string                   `json:"residualRisks,omitempty"`
	Trail         []Trace                    `json:"trail,omitempty"`
	// Blockers are the Failures and the Blocking findings together, and Risks the ResidualRisks, each with its terms.
	Blockers []Obstacle    `json:"blockers,omitempty"`
	Risks    []Risk        `json:"risks,omitempty"`
	Proof    schemas.Proof `json:"proof,omitempty"`
	// Ran says in one line what was run and what was not.
	Ran string `json:"ran,omitempty"`
	// Waived are the hits and findings that the operator waived, and Warnings what else does not block.
	Waived   []gate.Waived `json:"waived,omitempty"`
	Warnings []string      `json:"warnings,omitempty"`
	// Account is the report writer's summary of the work.
	Account string `json:"account,omitempty"`
}

// ReleaseReady reports whether v lets its commit be handed off.
func (v Verification) ReleaseReady() bool {
	blocks := func(c schemas.ReleaseCondition) bool { return c.BlocksRelease }
	return v.Verdict == gate.Accepted || (v.Verdict == gate.Conditional && !slices.ContainsFunc(v.Conditions, blocks))
}

// Verifications is the product of final verification.
var Verifications = run.Product[Verification]{Name: "verification", Type: route.FinalVerification, Upgrade: upgradeVerification}

// Shipments is the product of release handoff.
var Shipments = run.Product[Shipment]{Name: "shipment", Type: route.Handoff}

// A Shipment is the body of a release-handoff report.
type Shipment struct {
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
	// Shipped lists the stages that were pushed or checked out, and Left those still to ship.
	Shipped []int  `json:"shipped,omitempty"`
	Left    []int  `json:"left,omitempty"`
	Remote  string `json:"remote,omitempty"`
	Base    string `json:"base,omitempty"`
	PR      string `json:"pullRequest,omitempty"`
	// ByStage says that the operator wants one pull request for each stage.
	ByStage bool `json:"byStage,omitempty"`
	// Pushes has each branch of a stack, the lowest first. The fields above are then those of the last.
	Pushes []Push `json:"pushes,omitempty"`
	// Merges are those that join the stages of one branch.
	Merges []Commit `json:"merges,omitempty"`
}

// A Push is a branch of stages that was pushed, and its pull request if one was opened.
type Push struct {
	Stages []int  `json:"stages"`
	Branch string `json:"branch"`
	Commit string `json:"commit"`
	Base   string `json:"base"`
	PR     string `json:"pullRequest,omitempty"`
}

// Pushed returns the push that each stage was last in, by its number.
func Pushed(h run.History) map[int]Push {
	pushed := map[int]Push{}
	for _, s := range h {
		shipment, _ := Shipments.Of(s)
		for _, push := range shipment.AllPushes() {
			for _, n := range push.Stages {
				pushed[n] = push
			}
		}
	}
	return pushed
}

// AllPushes returns the pushes of a stack, or the one of any other shipment that made one.
func (s Shipment) AllPushes() []Push {
	if len(s.Pushes) > 0 || s.Remote == "" {
		return s.Pushes
	}
	return []Push{{Stages: s.Shipped, Branch: s.Branch, Commit: s.Commit, Base: s.Base, PR: s.PR}}
}

// Unshipped returns the finished stages that have not been handed off, or seen to land, since they last passed,
// in order, and whether the operator ships the task stage by stage.
func Unshipped(h run.History) (numbers []int, byStage bool) {
	waiting := Done(h)
	shipped := map[int]bool{}
	for _, s := range h {
		if r, ok := Records.Of(s); ok {
			delete(shipped, r.Stage)
		}
		if shipment, ok := Shipments.Of(s); ok {
			byStage = shipment.ByStage
			for _, n := range shipment.Shipped {
				shipped[n] = true
			}
		}
		landing, _ := LandingOf(s)
		for _, n := range landing.Stages {
			shipped[n] = true
		}
	}
	maps.DeleteFunc(waiting, func(n int, _ Record) bool { return shipped[n] })
	return slices.Sorted(maps.Keys(waiting)), byStage
}

// An Obstacle is something that blocks a release: a failure that the lead found, or a finding that holds.
type Obstacle struct {
	What     string           `json:"what"`
	Severity schemas.Severity `json:"severity"`
	// MendedBy is a task type.
	MendedBy string `json:"mendedBy"`
}

func (o Obstacle) String() string {
	return say.F("%s (%s; to be mended in %s)", o.What, o.Severity, o.MendedBy)
}

// A Risk is what a verification could not check.
type Risk struct {
	Statement string `json:"statement"`
	Owner     string `json:"owner"`
	BlocksIf  string `json:"blocksIf,omitempty"`
}

func (r Risk) String() string {
	if r.BlocksIf == "" {
		return fmt.Sprintf("%s (owner: %s)", r.Statement, r.Owner)
	}
	return say.F("%s (owner: %s; a blocker if: %s)", r.Statement, r.Owner, r.BlocksIf)
}

// A Fix is the part of the body of a fix's or a ship's report that shipping it needs.
type Fix struct {
	Verification
	// Title heads its pull request. Cause and Approach are in the words of the candidate's author.
	Title    string `json:"title,omitempty"`
	Cause    string `json:"cause,omitempty"`
	Approach string `json:"approach,omitempty"`
	// Summary stands in for the brief where the work is a branch of the operator's, and Closes are the issues that its commits close.
	Summary string   `json:"summary,omitempty"`
	Closes  []string `json:"closes,omitempty"`
	// Tests and Held are what a revision, or a merge, must keep passing.
	Tests []Test      `json:"tests,omitempty"`
	Held  gate.Checks `json:"held,omitempty"`
}

// A Test is what the author of a fix names to prove it.
type Test struct {
	Command string   `json:"command" doc:"run from the project root"`
	Files   []string `json:"files" doc:"each test file or fixture that you added or changed"`
}

// Binding returns the commands that the fix is held to, besides the config's.
func (f Fix) Binding() gate.Checks {
	checks := slices.Clone(f.Held)
	for _, t := range f.Tests {
		checks = append(checks, gate.Check{Kind: gate.Validation, Command: t.Command})
	}
	return checks
}

// Fixed returns the branch of a fix or a ship that passed, as accepted. The run may still be waiting to hear what is to become of it.
func Fixed(s run.State) (Fix, bool) {
	fix, onBranch := fixOf(s)
	if !onBranch || fix.Verdict != gate.Pass {
		return Fix{}, false
	}
	fix.Verdict = gate.Accepted
	return fix, true
}

func fixOf(s run.State) (fix Fix, onBranch bool) {
	c, concluded := s.SoFar()
	onBranch = (s.Type == route.Fix || s.Type == route.Ship) && concluded && json.Unmarshal(c.Body, &fix) == nil && fix.Branch != ""
	return fix, onBranch
}

// VerificationOf returns what a final verification found, or a fix that passed, or the recheck of a fix's branch, which may take a pass back.
func VerificationOf(s run.State) (Verification, bool) {
	if fix, passed := Fixed(s); passed {
		return fix.Verification, true
	}
	if fix, onBranch := fixOf(s); onBranch && s.Request.Options[run.RecheckOption] != "" {
		return fix.Verification, true
	}
	return Verifications.Of(s)
}
