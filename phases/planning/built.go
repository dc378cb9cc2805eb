package planning

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// longestAccount bounds each list in what a planner is told of a stage, in bytes.
const longestAccount = 800

// built says of each stage that has work on a branch what is there, and where that differs from its plan.
func built(h run.History) []string {
	accounts := map[int]string{}
	for _, s := range h {
		claim, _ := ledger.ClaimOf(s)
		record, judged := ledger.Records.Of(s)
		stage, _ := ledger.Find(claim.Plan, claim.Stage)
		switch {
		case judged:
			accounts[record.Stage] = account(record, stage)
		case ledger.WorkspaceStep.Taken(s):
			accounts[stage.Number] = fmt.Sprintf("Stage %d (%s) is begun, on branch %s.", stage.Number, stage.Title, claim.Branch)
		}
	}
	return list.Map(slices.Sorted(maps.Keys(accounts)), func(number int) string { return accounts[number] })
}

func account(r ledger.Record, planned schemas.Stage) string {
	standing := "is finished"
	if !r.Done() {
		standing = fmt.Sprintf("is begun, on branch %s, and did not pass", r.Branch)
	}
	line := fmt.Sprintf("Stage %d (%s) %s.", r.Stage, r.Title, standing)
	add := func(what string, values []string) {
		if len(values) > 0 {
			line += fmt.Sprintf("\n  %s: %s", what, text.Head(strings.Join(values, "; "), longestAccount))
		}
	}
	add("In project", strings.Fields(r.Project))
	add("Files", r.Files)
	paths := projects.Files(planned)
	add("Beyond its plan", list.Where(r.Files, func(file string) bool { return !ledger.Covers(paths, file) }))
	add("Planned, and left alone", list.Where(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool {
		return !slices.ContainsFunc(r.Files, func(file string) bool { return ledger.Covers([]string{path}, file) })
	}))
	add("New names", r.NewNames)
	add("Against it", slices.Concat(r.Failures, ledger.Lines(r.Blocking)))
	add("To know", r.Warnings)
	return line
}
