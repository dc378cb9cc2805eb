// Package stages is what implementation, final verification and release handoff share: the
// approved plan, the records that each leaves for the next, worktrees, and the lead's own checks.
//
//	implementation ──Record──▶ final-verification ──Verification──▶ release-handoff ──Shipment
//
// Where a stage stands is read from the task's journals, and is kept nowhere else.
package stages

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// The verdicts on a stage. An undecided one waits for the operator's word on a finding.
const (
	Pass      = "PASS"
	Fail      = "FAIL"
	Closed    = "closed"
	Blocked   = "blocked"
	Undecided = "undecided"
)

// All is the value of --stage that means every stage.
const All = "all"

// A Record is the body of an implementation report. That of a passed stage is its carry record.
type Record struct {
	Stage   int    `json:"stage"`
	Title   string `json:"title"`
	Verdict string `json:"verdict"`
	Branch  string `json:"branch,omitempty"`
	// Base..Head is the stage's own work.
	Base     string   `json:"base,omitempty"`
	Head     string   `json:"head,omitempty"`
	Commits  []Commit `json:"commits,omitempty"`
	Files    []string `json:"files,omitempty"`
	NewNames []string `json:"newNames,omitempty"`
	// Failures are what the lead found itself, and Blocking the findings that hold against the stage.
	Failures []string  `json:"failures,omitempty"`
	Blocking []Blocker `json:"blocking,omitempty"`
	Trail    []Trace   `json:"trail,omitempty"`
}

// Done reports whether other stages may build on r.
func (r Record) Done() bool { return r.Verdict == Pass || r.Verdict == Closed }

// A Commit is one of a stage's commits.
type Commit struct {
	ID      string   `json:"id"`
	Subject string   `json:"subject"`
	Files   []string `json:"files"`
}

// Finished returns the numbers of the stages that have ever passed or been closed, in order.
func Finished(h phases.History) []int {
	finished := map[int]bool{}
	for _, s := range h {
		if r, ok := RecordOf(s); ok && r.Done() {
			finished[r.Stage] = true
		}
	}
	return slices.Sorted(maps.Keys(finished))
}

// Done returns the carry record of each stage that is finished now, by number.
// A stage that was taken up again after it passed counts only once it passes again.
func Done(h phases.History) map[int]Record {
	done := map[int]Record{}
	for _, s := range h {
		if r, ok := RecordOf(s); ok && r.Done() && !sentBack(s) {
			done[r.Stage] = r
		} else if claim, ok := ClaimOf(s); ok && s.Has(WorkspaceKey) {
			delete(done, claim.Stage)
		}
	}
	return done
}

// RecordOf returns the record of a concluded implementation run.
func RecordOf(s run.State) (Record, bool) { return bodyOf[Record](s, route.Implementation) }

func bodyOf[T any](s run.State, taskType string) (body T, ok bool) {
	if s.Type != taskType {
		return body, false
	}
	return run.Body[T](s)
}

// sentBack reports whether the operator objected to the run's report.
func sentBack(s run.State) bool {
	return slices.ContainsFunc(s.Clarifications, func(c schemas.Clarification) bool { return c.Holding() && !c.Inherited })
}

// The keys of the steps of an implementation run that other runs read.
const (
	ClaimKey     = "claim"
	WorkspaceKey = "workspace"
)

// A Claim is an implementation run's hold on a stage.
type Claim struct {
	Stage int `json:"stage"`
	// Attempt counts the claims on the stage. The highest is the one that holds.
	Attempt int          `json:"attempt"`
	Plan    schemas.Plan `json:"plan"`
	// PlannedAt is the commit that the plan was written for.
	PlannedAt string `json:"plannedAt"`
	// Trunk names what the task builds on, and TrunkAt is its commit.
	Trunk   string `json:"trunk"`
	TrunkAt string `json:"trunkAt"`
	Place
}

// ClaimOf returns the claim of an implementation run that got as far as making one.
func ClaimOf(s run.State) (Claim, bool) { return run.Recall[Claim](s, ClaimKey) }

// A Place is a branch and the worktree that has it.
type Place struct {
	Branch string `json:"branch"`
	Dir    string `json:"dir"`
}

// A Workspace is a stage's worktree as it was handed to the executor.
type Workspace struct {
	// Base is where the stage first began. Fix runs keep it.
	Base string `json:"base"`
	// Litter is what worktree.setup left that git does not ignore. It is nobody's work.
	Litter []string `json:"litter,omitempty"`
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
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	if len(words) == 1 {
		return "stage " + words[0]
	}
	return "stages " + strings.Join(words, ", ")
}

// Short returns the start of a commit's id.
func Short(commit string) string { return commit[:min(len(commit), 10)] }
