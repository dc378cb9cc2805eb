// Package ledger has the approved plan, and the records that implementation, final verification and
// release handoff leave for one another.
//
//	implementation ──Record──▶ final-verification ──Verification──▶ release-handoff ──Shipment
//
// Where a stage stands is read from the task's journals, and is kept nowhere else.
package ledger

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// All is the value of --stage that means every stage.
const All = "all"

// A Record is the body of an implementation report. That of a passed stage is its carry record.
type Record struct {
	Stage   int          `json:"stage"`
	Title   string       `json:"title"`
	Verdict gate.Verdict `json:"verdict"`
	// Project names the repository that has the branch, and is empty for the task's own.
	Project string `json:"project,omitempty"`
	Branch  string `json:"branch,omitempty"`
	// Base..Head is the stage's own work.
	Base     string   `json:"base,omitempty"`
	Head     string   `json:"head,omitempty"`
	Commits  []Commit `json:"commits,omitempty"`
	Files    []string `json:"files,omitempty"`
	NewNames []string `json:"newNames,omitempty"`
	// Causes are what the lead found itself, and Failures the same in words. Blocking are the findings that hold against the stage.
	Causes   []gate.Failure `json:"causes,omitempty"`
	Failures []string       `json:"failures,omitempty"`
	Blocking []gate.Blocker `json:"blocking,omitempty"`
	Trail    []Trace        `json:"trail,omitempty"`
	// Proven says that its tests were checked for weakness, as those of a stage closed by hand or built by workflow 1 were not.
	Proven bool          `json:"proven,omitempty"`
	Proof  schemas.Proof `json:"proof,omitempty"`
	// Ran says in one line what was run and what was not.
	Ran string `json:"ran,omitempty"`
	// Waived are the hits and findings that the operator waived, and Warnings what else does not block.
	Waived   []gate.Waived `json:"waived,omitempty"`
	Warnings []string      `json:"warnings,omitempty"`
	Rollback Rollback      `json:"rollback,omitzero"`
}

// Records is the product of implementation.
var Records = run.Product[Record]{Name: "record", Type: route.Implementation}

// Done reports whether other stages may build on r.
func (r Record) Done() bool { return r.Verdict == gate.Pass || r.Verdict == gate.Closed }

// A Commit is one of a stage's commits.
type Commit struct {
	ID      string   `json:"id"`
	Subject string   `json:"subject"`
	Files   []string `json:"files"`
}

// Finished returns the numbers of the stages that have ever passed or been closed, in order.
func Finished(h run.History) []int {
	finished := map[int]bool{}
	for _, s := range h {
		if r, ok := Records.Of(s); ok && r.Done() {
			finished[r.Stage] = true
		}
	}
	return slices.Sorted(maps.Keys(finished))
}

// Done returns the carry record of each stage that is finished now, by number.
// A stage that was taken up again after it passed counts only once it passes again.
func Done(h run.History) map[int]Record {
	done := map[int]Record{}
	for _, s := range h {
		if r, ok := Records.Of(s); ok && r.Done() && !s.SentBack() {
			done[r.Stage] = r
		} else if claim, ok := ClaimOf(s); ok && WorkspaceStep.Taken(s) {
			delete(done, claim.Stage)
		}
	}
	return done
}

// Number reads the value of --stage. It is 0 for [All], and for none.
func Number(option string) (int, error) {
	if option == "" || option == All {
		return 0, nil
	}
	n, err := strconv.Atoi(option)
	if err != nil || n < 1 {
		return 0, fmt.Errorf("the stage is %.40q; give a stage's number, or %s", option, All)
	}
	return n, nil
}

// Name returns "stage 2" or "stages 1, 2".
func Name(numbers ...int) string {
	words := list.Map(numbers, strconv.Itoa)
	if len(words) == 1 {
		return say.F("stage %d", numbers[0])
	}
	return say.F("stages %s", strings.Join(words, ", "))
}

// Short returns the start of a commit's id.
func Short(commit string) string { return commit[:min(len(commit), 10)] }

// A Trace follows one requirement from the plan to the verdict.
type Trace struct {
	Requirement string   `json:"requirement"`
	Statement   string   `json:"statement"`
	Step        string   `json:"step,omitempty"`
	Commits     []string `json:"commits,omitempty"`
	Test        string   `json:"test"`
	Verdict     string   `json:"verdict"`
}

// TrailSection lays the traces out.
func TrailSection(trail []Trace) schemas.Section {
	table := schemas.NewTable([]string{"Requirement", "Plan step", "Commit", "Test result", "Verdict"}, trail, func(t Trace) []string {
		return []string{say.F("%s %s", t.Requirement, t.Statement), t.Step, say.Join(t.Commits, " "), t.Test, t.Verdict}
	})
	return schemas.Section{Title: "Requirement trail", Blocks: []schemas.Block{{Table: table}}}
}

// Lines returns each item as a line of a list.
func Lines[T fmt.Stringer](items []T) []string {
	return list.Map(items, T.String)
}

// A Rollback says how a stage could be undone. It never bears on a verdict.
type Rollback struct {
	Status  RollbackStatus `json:"status"`
	Command string         `json:"command,omitempty"`
	Why     string         `json:"why,omitempty"`
}

// RollbackStatus says whether okstra knows how to undo a stage.
type RollbackStatus string

// The statuses. With advice, a person has to see to it.
const (
	RollbackOK            RollbackStatus = "ok"
	RollbackNotApplicable RollbackStatus = "not-applicable"
	RollbackAdvice        RollbackStatus = "advice"
)

func (r Rollback) String() string {
	switch {
	case r.Status == "":
		return ""
	case r.Command == "":
		return say.F("%s: %s", r.Status, r.Why)
	case r.Why == "":
		return say.F("%s: `%s`", r.Status, r.Command)
	default:
		return say.F("%s: `%s` (%s)", r.Status, r.Command, r.Why)
	}
}

// The steps of an implementation run that other runs read.
var (
	ClaimStep     = run.Step[Claim]{Key: "claim"}
	WorkspaceStep = run.Step[Workspace]{Key: "workspace"}
)

// A Claim is an implementation run's hold on a stage.
type Claim struct {
	Stage int `json:"stage"`
	// Attempt counts the claims on the stage. The highest is the one that holds.
	Attempt int `json:"attempt"`
	// Plan is as the stage's project sees it, and Project is empty for the task's own.
	Plan    schemas.Plan `json:"plan"`
	Project string       `json:"project,omitempty"`
	// PlanDigest is the digest under which the plan was approved.
	PlanDigest string `json:"planDigest,omitempty"`
	// BegunUnder is the digest of the earlier plan for which its branch was begun, if there was one.
	BegunUnder string `json:"begunUnder,omitempty"`
	// PlannedAt is the commit that the plan was written for.
	PlannedAt string `json:"plannedAt"`
	// Trunk names what the task builds on, and TrunkAt is its commit.
	Trunk   string `json:"trunk"`
	TrunkAt string `json:"trunkAt"`
	Place
}

// Origin is the digest of the plan for which the claim's branch was begun.
func (c Claim) Origin() string { return cmp.Or(c.BegunUnder, c.PlanDigest) }

// ClaimOf returns the claim of an implementation run that got as far as making one.
func ClaimOf(s run.State) (Claim, bool) {
	claim, err := ClaimStep.Result(s)
	if err == nil && claim.PlanDigest == "" {
		claim.PlanDigest = workflow1PlanDigest(s)
	}
	return claim, err == nil
}

// A Place is a branch and the worktree that has it.
type Place struct {
	Branch string `json:"branch"`
	Dir    string `json:"dir"`
}

// A Workspace is a stage's worktree as it was handed to the executor.
type Workspace struct {
	// Base is where the stage first began. Fix runs keep it, unless its branch has taken in a newer trunk.
	Base string `json:"base"`
	// SetupFiles are what worktree.setup left that git does not ignore. They are nobody's work.
	SetupFiles []string `json:"litter,omitempty"`
}
