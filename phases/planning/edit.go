package planning

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/internal/text"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/schemas"
)

// checkEdit holds the operator's plan to the checks that a draft gets, and returns the open questions that it leaves without a subject.
func checkEdit(s run.State, history run.History, plan schemas.Plan) (obsolete []string, err error) {
	in, err := inputsStep.Result(s)
	if err != nil {
		return nil, err
	}
	before := s.Plan().Plan
	if alike(before, plan) {
		return nil, fmt.Errorf("the plan is unchanged: %w", run.ErrAlreadyDone)
	}
	known := in.faults(before) // an older okstra may have let those through
	faults := list.Where(in.faults(plan), func(fault string) bool { return !slices.Contains(known, fault) })
	for _, number := range ledger.Finished(history) {
		was, planned := ledger.Find(before, number)
		if now, _ := ledger.Find(plan, number); planned && !alike(was, now) {
			faults = append(faults, fmt.Sprintf("stage %d is finished, and must stay as it was built; put further work in a new stage", number))
		}
	}
	for _, stage := range plan.Stages {
		was, _ := ledger.Find(before, stage.Number)
		words := stage.Conformance.Requires.Words
		if words != was.Conformance.Requires.Words && filled(words) && !strings.EqualFold(words, "none") && schemas.ResourcesIn(words).IsZero() {
			faults = append(faults, fmt.Sprintf("stage %d requires %.40q; list any of db, io, http and external, or leave it out", stage.Number, words))
		}
	}
	for i, input := range needs(plan) {
		if input.Status == schemas.InputBlocked && !slices.Contains(needs(before), input) {
			faults = append(faults, fmt.Sprintf("design input %d is changed and still blocked; write what you decide as its proposal, with the status provisional", i+1))
		}
	}
	if len(faults) > 0 {
		return nil, fmt.Errorf("the edited plan is not taken:\n- %s", strings.Join(faults, "\n- "))
	}
	return lapsedQuestions(s, plan)
}

func lapsedQuestions(s run.State, plan schemas.Plan) (ids []string, err error) {
	votes, err := votesOn(s, s.Plan().Plan)
	if err != nil {
		return nil, err
	}
	keys := list.Map(absent(votes.count(votes.written), itemsOf(plan)), disputeKey)
	for i, input := range needs(votes.written) {
		if !slices.Contains(needs(plan), input) {
			keys = append(keys, inputKey(i))
		}
	}
	for _, row := range votes.written.Requirements {
		if !slices.Contains(plan.Requirements, row) {
			keys = append(keys, coverageKey(row))
		}
	}
	for _, key := range keys {
		if c, asked := s.Asked(key); asked && c.Status == schemas.Open {
			ids = append(ids, c.ID)
		}
	}
	return ids, nil
}

// alike compares two parts of a plan, taking an empty list for none.
func alike[T any](a, b T) bool {
	words := func(v T) string { return strings.ReplaceAll(string(lead.JSON(v)), `":null`, `":[]`) }
	return words(a) == words(b)
}

// writtenPlan returns the plan as it was before the operator edited it.
func writtenPlan(s run.State, plan schemas.Plan) (written schemas.Plan, err error) {
	if s.Edit == nil {
		return plan, nil
	}
	err = json.Unmarshal(s.Edit.Written, &written)
	return written, err
}

// editOf says what the operator has changed in the plan, if anything.
func editOf(s run.State, votes voteRecord, plan schemas.Plan) *schemas.PlanEdit {
	if s.Edit == nil || alike(votes.written, plan) {
		return nil
	}
	edit := &schemas.PlanEdit{By: s.Edit.By, At: s.Edit.At, Changes: changes(votes.written, plan)}
	edit.Lapsed = list.Where(absent(votes.count(votes.written), itemsOf(plan)), func(item schemas.PlanItem) bool { return len(item.Votes) > 0 })
	return edit
}

func editWarnings(edit *schemas.PlanEdit) (warnings []string) {
	if edit == nil {
		return nil
	}
	edited := "You edited this plan, and no planner has seen the edit."
	if len(edit.Lapsed) > 0 {
		edited = say.F("%s %s", edited, say.F("The votes on %s lapsed with it.", say.Join(idsOf(edit.Lapsed), ", ")))
	}
	warnings = append(warnings, edited)
	for _, item := range edit.Lapsed {
		if objected := run.Objected(item); objected != "" {
			warnings = append(warnings, say.F("Nobody has checked that your edit meets the objection to %s", objected))
		}
	}
	return warnings
}

func idsOf(items []schemas.PlanItem) []string {
	return list.Map(items, func(item schemas.PlanItem) string { return item.ID })
}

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
