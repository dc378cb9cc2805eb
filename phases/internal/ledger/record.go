// Package ledger has the approved plan, and the records that implementation, final verification and
// release handoff leave for one another.
//
//	implementation ──Record──▶ final-verification ──Verification──▶ release-handoff ──Shipment
//
// Where a stage stands is read from the task's journals, and is kept nowhere else.
package ledger

import (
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
	Proven bool `json:"proven,omitempty"`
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
