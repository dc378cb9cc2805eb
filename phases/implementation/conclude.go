package implementation

import (
	"maps"
	"slices"
	"strings"

	"okstra/internal/lang/say"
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
			Verdict: "drifted", Summary: say.F("Nothing was built. These files have changed since the plan was written: %s", strings.Join(d.Files, ", ")),
			Next:     lead.Ready(route.Planning, "The plan is to be written again for the code as it is."),
			Sections: []schemas.Section{{Title: "Drift", Blocks: []schemas.Block{{Code: d.Diff}}}},
		}}
	}
	o, notes, drafted := lead.Drafted[schemas.StageNotes](s)
	r, err := judge(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	summary := strings.TrimSpace(say.F("%s\n%s", headline(s, r), r.Ran))
	switch {
	case r.Verdict == gate.Closed:
		if failed := ledger.Lines(r.assessed.Evidence.Checks.With(gate.Failed)); len(failed) > 0 {
			summary = say.F("%s\n%s", summary, say.F("The final verification will be shown that %s.", say.Join(failed, "; ")))
		}
	case r.assessed.Kept != nil:
		summary = say.F("%s\n\n%s", summary, r.assessed.Kept.Note())
	case drafted:
		summary = say.F("%s\n\n%s", summary, o.Summary)
	case r.assessed.Reviewed():
		summary = say.F("%s\n\n%s", summary, "The report writer failed, so this report holds okstra's own record alone.")
	}
	o.Proof, o.Unheld = r.Proof, r.assessed.Unheld
	o.Verdict, o.Summary, o.Commit, o.Body, o.Sections = string(r.Verdict), summary, r.Head, lead.JSON(r.Record), sections(s, r, notes)
	if r.Verdict != gate.Closed {
		o.Diff = assess.DiffFile("")
	}
	if err := setNext(s, r, &o); err != nil {
		return lead.Lacking(s, err)
	}
	o.Next.Rationale = say.F("%s%s", o.Next.Rationale, assess.HowToWaive(s))
	return o
}

func headline(s run.State, r result) string {
	reasons := say.Join(slices.Concat(r.Failures, ledger.Lines(r.Blocking)), "; ")
	switch {
	case r.Verdict == gate.Closed:
		return say.F("Stage %d (%s) was closed by hand at %s.", r.Stage, r.Title, ledger.Short(r.Head))
	case r.Verdict == gate.Pass:
		return say.F("Stage %d (%s) passed at %s, on branch %s.", r.Stage, r.Title, ledger.Short(r.Head), r.Branch)
	case r.Verdict == gate.Fail:
		return say.F("Stage %d (%s) failed: %s.", r.Stage, r.Title, reasons)
	case r.Verdict == gate.Undecided:
		return say.F("Stage %d (%s) passed okstra's checks, but the vote left a blocking finding undecided.", r.Stage, r.Title)
	case !r.assessed.Reviewed():
		return say.F("%s %v", say.F("Stage %d (%s) has no verifier's verdict.", r.Stage, r.Title), lead.NoAnswer(s, lead.AnalyseKey))
	default:
		return say.F("Stage %d (%s) is not proven: %s.", r.Stage, r.Title, reasons)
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
	case r.Verdict == gate.Fail && !r.assessed.Mendable():
		o.Next = schemas.Next{Phase: route.Implementation, Status: schemas.NextBlocked,
			Rationale: say.F("Nothing that holds it back is the executor's to mend. Waive it, or mend the cause, and then: okstra recheck %s", s.Task)}
	case r.Verdict == gate.Fail:
		o.Next = lead.Ready(route.Implementation, say.F("A fix run mends stage %d, and all its checks run again.", r.Stage))
	case r.Verdict == gate.Blocked && !r.assessed.Reviewed():
		o.Next = lead.Ready(route.ErrorAnalysis, "No verifier gave a verdict, so the stage cannot pass.")
	case r.Verdict == gate.Blocked:
		o.Next = lead.Ready(route.Implementation, say.F("The stage is not proven. If the cause is outside its code (worktree.setup, --timeout), mend that, and then: okstra recheck %s", s.Task))
	case r.Verdict == gate.Undecided:
		o.Next = schemas.Next{Phase: route.Implementation, Status: schemas.NextPending, Rationale: assess.AwaitWord(s)}
	case err != nil:
		return err
	case len(remaining) == 0:
		o.Next = lead.Ready(route.FinalVerification, "Every stage is finished.")
	default:
		o.Next = lead.Ready(route.Implementation, say.F("Still to build: %s.", ledger.Name(remaining...)))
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
		return []string{ledger.Short(c.ID), c.Subject, say.Join(c.Files, ", ")}
	})
	stage := schemas.Section{Title: say.F("Stage %d: %s", r.Stage, r.Title), Blocks: []schemas.Block{{Table: commits}}}
	if r.Verdict == gate.Closed {
		stage.Blocks = append(stage.Blocks, schemas.Block{Caption: "Waived", Items: ledger.Lines(r.Waived)},
			schemas.Block{Caption: "Warnings", Items: r.Warnings}, schemas.Block{Caption: "Rollback", Text: r.Rollback.String()})
		return []schemas.Section{stage, ledger.TrailSection(r.Trail), r.assessed.Section()}
	}
	var verdicts []string
	for _, review := range lead.Answers[schemas.StageReview](s, lead.AnalyseKey) {
		verdicts = append(verdicts, say.F("%s: %s", review.Worker.ID, review.Value.Verdict))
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
