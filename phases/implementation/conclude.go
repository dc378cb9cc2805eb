package implementation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

func conclude(s run.State) run.Outcome {
	if replanChosen(s) {
		d, err := driftStep.Result(s)
		if err != nil {
			return lead.Lacking(s, err)
		}
		return run.Outcome{Status: schemas.Blocked, Conclusion: schemas.Conclusion{
			Verdict: "drifted", Summary: "Nothing was built. These files have changed since the plan was written: " + strings.Join(d.Files, ", "),
			Next:     lead.Ready(route.Planning, "The plan is to be written again for the code as it is."),
			Sections: []schemas.Section{{Title: "Drift", Blocks: []schemas.Block{{Code: d.Diff}}}},
		}}
	}
	o, notes, drafted := lead.Drafted[schemas.StageNotes](s)
	r, err := judge(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	summary := strings.TrimSpace(headline(s, r) + "\n" + r.Ran)
	switch {
	case r.Verdict == gate.Closed:
		if failed := ledger.Lines(r.assessed.Evidence.Checks.With(gate.Failed)); len(failed) > 0 {
			summary += fmt.Sprintf("\nThe final verification will be shown that %s.", strings.Join(failed, "; "))
		}
	case r.assessed.Kept != nil:
		summary += "\n\n" + r.assessed.Kept.Note()
	case drafted:
		summary += "\n\n" + o.Summary
	case r.assessed.Reviewed():
		summary += "\n\nThe report writer failed, so this report holds okstra's own record alone."
	}
	o.Verdict, o.Summary, o.Commit, o.Body, o.Sections = string(r.Verdict), summary, r.Head, lead.JSON(r.Record), sections(s, r, notes)
	if r.Verdict != gate.Closed {
		o.Diff = assess.DiffFile("")
	}
	if err := setNext(s, r, &o); err != nil {
		return lead.Lacking(s, err)
	}
	o.Next.Rationale += assess.HowToWaive(s)
	return o
}

func headline(s run.State, r result) string {
	stage := fmt.Sprintf("Stage %d (%s)", r.Stage, r.Title)
	reasons := strings.Join(slices.Concat(r.Failures, ledger.Lines(r.Blocking)), "; ")
	switch {
	case r.Verdict == gate.Closed:
		return fmt.Sprintf("%s was closed by hand at %s.", stage, ledger.Short(r.Head))
	case r.Verdict == gate.Pass:
		return fmt.Sprintf("%s passed at %s, on branch %s.", stage, ledger.Short(r.Head), r.Branch)
	case r.Verdict == gate.Fail:
		return fmt.Sprintf("%s failed: %s.", stage, reasons)
	case r.Verdict == gate.Undecided:
		return stage + " passed okstra's checks, but the vote left a blocking finding undecided."
	case !r.assessed.Reviewed():
		return fmt.Sprintf("%s has no verifier's verdict. %v", stage, lead.NoAnswer(s, lead.AnalyseKey))
	default:
		return fmt.Sprintf("%s is not proven: %s.", stage, reasons)
	}
}

// setNext sets the status and the next step. The report writer's pick counts only to send a failed stage further back.
func setNext(s run.State, r result, o *run.Outcome) error {
	remaining, err := remainingStep.Result(s)
	furtherBack := !slices.Contains([]string{"", route.Implementation, route.FinalVerification}, o.Next.Phase)
	if r.Verdict == gate.Fail || r.Verdict == gate.Blocked {
		o.Status = schemas.Blocked
	}
	switch {
	case r.Verdict == gate.Fail && furtherBack:
	case r.Verdict == gate.Fail:
		o.Next = lead.Ready(route.Implementation, fmt.Sprintf("A fix run mends stage %d, and all its checks run again.", r.Stage))
	case r.Verdict == gate.Blocked && !r.assessed.Reviewed():
		o.Next = lead.Ready(route.ErrorAnalysis, "No verifier gave a verdict, so the stage cannot pass.")
	case r.Verdict == gate.Blocked:
		o.Next = lead.Ready(route.Implementation, "The stage is not proven. If the cause is outside its code (worktree.setup, --timeout), mend that, and then: okstra recheck "+s.Task)
	case r.Verdict == gate.Undecided:
		o.Next = schemas.Next{Phase: route.Implementation, Status: schemas.NextPending, Rationale: assess.AwaitWord(s)}
	case err != nil:
		return err
	case len(remaining) == 0:
		o.Next = lead.Ready(route.FinalVerification, "Every stage is finished.")
	default:
		o.Next = lead.Ready(route.Implementation, fmt.Sprintf("Still to build: %s.", ledger.Name(remaining...)))
		if chained(s.Request.Options["stage"], r.claim.Plan, remaining) {
			o.Then = new(s.Request)
			o.Then.Options = maps.Clone(s.Request.Options)
			delete(o.Then.Options, "approve") // it was given for this plan, and for no later one
		}
	}
	return nil
}

// observations are what the lead lists for the verifiers and the reader to weigh.
func observations(c change, e gate.Evidence) []schemas.Block {
	return []schemas.Block{
		{Caption: "Discrepancies with the executor's claims", Items: ledger.Lines(gate.Discrepancies(e.Claims, e.Checks))},
		{Caption: "Edits outside the plan", Items: c.Outside},
		{Caption: "New placeholders", Items: c.Placeholders},
		{Caption: "Functions that are now over 50 lines", Items: c.Long},
		{Caption: "Commit messages", Items: c.BadMessages},
	}
}

func sections(s run.State, r result, notes schemas.StageNotes) []schemas.Section {
	commits := schemas.NewTable([]string{"Commit", "Subject", "Files"}, r.Commits, func(c ledger.Commit) []string {
		return []string{ledger.Short(c.ID), c.Subject, strings.Join(c.Files, ", ")}
	})
	stage := schemas.Section{Title: fmt.Sprintf("Stage %d: %s", r.Stage, r.Title), Blocks: []schemas.Block{{Table: commits}}}
	if r.Verdict == gate.Closed {
		stage.Blocks = append(stage.Blocks, schemas.Block{Caption: "Warnings", Items: r.Warnings}, schemas.Block{Caption: "Rollback", Text: r.Rollback.String()})
		return []schemas.Section{stage, ledger.TrailSection(r.Trail), r.assessed.Section()}
	}
	var verdicts []string
	for _, review := range lead.Answers[schemas.StageReview](s, lead.AnalyseKey) {
		verdicts = append(verdicts, fmt.Sprintf("%s: %s", review.Worker.ID, review.Value.Verdict))
	}
	own := accountOf(s, r.change)
	stage.Blocks = append(stage.Blocks,
		schemas.Block{Caption: "Changes", Items: notes.Changes},
		schemas.Block{Caption: "Verifiers", Items: verdicts},
		schemas.Block{Caption: "Blocking findings", Items: ledger.Lines(r.Blocking)},
		schemas.Block{Caption: "Waived", Items: ledger.Lines(r.Waived)},
		schemas.Block{Caption: "Warnings", Items: slices.Concat(r.assessed.Risks, r.assessed.Warnings, own.Missing)},
		schemas.Block{Caption: "The executor's own account", Items: own.Said},
		schemas.Block{Caption: "Rollback", Text: r.Rollback.String()},
		schemas.Block{Caption: "Worktree", Code: r.claim.Dir})
	evidence := r.assessed.Section()
	evidence.Blocks = slices.Concat(evidence.Blocks, []schemas.Block{assess.BeforeEdits(s, r.Base)}, observations(r.change, r.assessed.Evidence))
	return []schemas.Section{stage, ledger.TrailSection(r.Trail), evidence}
}
