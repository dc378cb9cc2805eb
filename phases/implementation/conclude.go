package implementation

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/phases/internal/stages"
	"okstra/schemas"
)

// judge reaches the verdict on the run's stage. No word of the report writer's goes into it.
func judge(s run.State) stages.Record {
	claim, _ := stages.ClaimOf(s)
	stage, _ := stages.Find(claim.Plan, claim.Stage)
	c, checks := changeOf(s), stages.Checked(s)
	r := stages.Record{
		Stage: stage.Number, Title: stage.Title, Branch: claim.Branch, Base: c.Base, Head: c.Head,
		Commits: c.Commits, Files: c.Files, NewNames: executionOf(s).NewNames,
		Failures: slices.Concat(stages.Lines(checks.With(stages.Failed)), discrepancies(executionOf(s).Checks, checks), okstraFiles(c.Files)),
	}
	var undecided []schemas.Finding
	switch r.Blocking, undecided = stages.Weigh(s); {
	case s.Has(closedKey):
		r.Verdict, r.Branch, r.Failures = stages.Closed, "", nil
	case unreviewed(s):
		r.Verdict = stages.Blocked
	case len(r.Failures)+len(r.Blocking) > 0:
		r.Verdict = stages.Fail
	case len(checks.With(stages.Inconclusive)) > 0:
		r.Verdict, r.Failures = stages.Blocked, stages.Lines(checks.With(stages.Inconclusive))
	case len(undecided) > 0:
		r.Verdict = stages.Undecided
	default:
		r.Verdict = stages.Pass
	}
	for _, requirement := range claim.Plan.Requirements {
		if requirement.Stage == stage.Number {
			r.Trail = append(r.Trail, trace(requirement, stage, r, checks))
		}
	}
	return r
}

func changeOf(s run.State) change {
	c, closed := run.Recall[change](s, closedKey)
	if !closed {
		c, _ = run.Recall[change](s, changeKey)
	}
	return c
}

func executionOf(s run.State) schemas.Execution {
	if answers := phases.Answers[schemas.Execution](s, executeKey); len(answers) > 0 {
		return answers[0].Value
	}
	return schemas.Execution{}
}

func okstraFiles(files []string) []string {
	var failures []string
	for _, file := range files {
		if strings.HasPrefix(file, ".okstra/") && file != ".okstra/config.yaml" {
			failures = append(failures, file+" is okstra's own, and must not be committed")
		}
	}
	return failures
}

func trace(requirement schemas.Coverage, stage schemas.Stage, r stages.Record, checks stages.Checks) stages.Trace {
	t := stages.Trace{Requirement: requirement.ID, Statement: requirement.Statement, Step: stages.Name(stage.Number), Test: checks.Tally(), Verdict: r.Verdict}
	var step schemas.PlanStep
	if i := requirement.Step - 1; i >= 0 && i < len(stage.Steps) {
		step = stage.Steps[i]
		t.Step = fmt.Sprintf("%d.%d %s", stage.Number, requirement.Step, step.Action)
	}
	for _, commit := range r.Commits {
		if len(step.Files) == 0 || slices.ContainsFunc(commit.Files, func(file string) bool { return covers(step.Files, file) }) {
			t.Commits = append(t.Commits, stages.Short(commit.ID))
		}
	}
	if i := slices.IndexFunc(checks, func(c stages.Check) bool { return c.Kind != stages.Red && c.Command == step.Command }); i >= 0 {
		t.Test = fmt.Sprintf("%s: %s", step.Command, checks[i].Result)
	}
	return t
}

func conclude(s run.State) run.Outcome {
	if replanChosen(s) {
		d, _ := run.Recall[drift](s, driftKey)
		return run.Outcome{Status: schemas.Blocked, Conclusion: schemas.Conclusion{
			Verdict: "drifted", Summary: "Nothing was built. These files have changed since the plan was written: " + strings.Join(d.Files, ", "),
			Next:     phases.Ready(route.Planning, "The plan is to be written again for the code as it is."),
			Sections: []schemas.Section{{Title: "Drift", Blocks: []schemas.Block{{Code: d.Diff}}}},
		}}
	}
	o, notes, drafted := phases.Drafted[schemas.StageNotes](s)
	r := judge(s)
	summary := headline(s, r)
	if drafted {
		summary += "\n\n" + o.Summary
	} else if r.Verdict != stages.Closed && !unreviewed(s) {
		summary += "\n\nThe report writer failed, so this report holds okstra's own record alone."
	}
	o.Verdict, o.Summary, o.Commit, o.Body, o.Sections = r.Verdict, summary, r.Head, phases.JSON(r), sections(s, r, notes)
	if r.Verdict != stages.Closed {
		o.Diff = stages.DiffFile
	}
	setNext(s, r, &o)
	return o
}

func headline(s run.State, r stages.Record) string {
	stage := fmt.Sprintf("Stage %d (%s)", r.Stage, r.Title)
	reasons := strings.Join(slices.Concat(r.Failures, stages.Lines(r.Blocking)), "; ")
	switch {
	case r.Verdict == stages.Closed:
		return fmt.Sprintf("%s was closed by hand at %s. okstra checked nothing.", stage, stages.Short(r.Head))
	case r.Verdict == stages.Pass:
		return fmt.Sprintf("%s passed at %s, on branch %s. Checks: %s.", stage, stages.Short(r.Head), r.Branch, stages.Checked(s).Tally())
	case r.Verdict == stages.Fail:
		return fmt.Sprintf("%s failed: %s.", stage, reasons)
	case r.Verdict == stages.Undecided:
		return stage + " passed okstra's checks, but the vote left a blocking finding undecided."
	case unreviewed(s):
		return fmt.Sprintf("%s has no verifier's verdict. %v", stage, phases.NoAnswer(s, phases.AnalyseKey))
	default:
		return fmt.Sprintf("%s is not proven: %s.", stage, reasons)
	}
}

// setNext sets the status and the next step. The report writer's pick counts only to send a failed stage further back.
func setNext(s run.State, r stages.Record, o *run.Outcome) {
	remaining, _ := run.Recall[[]int](s, remainingKey)
	furtherBack := !slices.Contains([]string{"", route.Implementation, route.FinalVerification}, o.Next.Phase)
	if r.Verdict == stages.Fail || r.Verdict == stages.Blocked {
		o.Status = schemas.Blocked
	}
	switch {
	case r.Verdict == stages.Fail && furtherBack:
	case r.Verdict == stages.Fail:
		o.Next = phases.Ready(route.Implementation, fmt.Sprintf("A fix run mends stage %d, and all its checks run again.", r.Stage))
	case r.Verdict == stages.Blocked && unreviewed(s):
		o.Next = phases.Ready(route.ErrorAnalysis, "No verifier gave a verdict, so the stage cannot pass.")
	case r.Verdict == stages.Blocked:
		o.Next = phases.Ready(route.Implementation, "A check could not run to its end. Mend that (worktree.setup, --timeout), and take the stage again.")
	case r.Verdict == stages.Undecided:
		o.Next = schemas.Next{Phase: route.Implementation, Status: schemas.NextPending, Rationale: "A finding awaits your word."}
	case len(remaining) == 0:
		o.Next = phases.Ready(route.FinalVerification, "Every stage is finished.")
	default:
		o.Next = phases.Ready(route.Implementation, fmt.Sprintf("Still to build: %s.", stages.Name(remaining...)))
		if s.Request.Options["stage"] == stages.All {
			o.Then = new(s.Request)
			o.Then.Options = maps.Clone(s.Request.Options)
			delete(o.Then.Options, "approve") // it was given for this plan, and for no later one
		}
	}
}

// observations are what the lead lists for the verifiers and the reader to weigh.
func observations(s run.State) []schemas.Block {
	c := changeOf(s)
	return []schemas.Block{
		{Caption: "Discrepancies with the executor's claims", Items: discrepancies(executionOf(s).Checks, stages.Checked(s))},
		{Caption: "Edits outside the plan", Items: c.Outside},
		{Caption: "New placeholders", Items: c.Placeholders},
		{Caption: "Commit messages", Items: c.BadMessages},
	}
}

func sections(s run.State, r stages.Record, notes schemas.StageNotes) []schemas.Section {
	commits := schemas.NewTable([]string{"Commit", "Subject", "Files"}, r.Commits, func(c stages.Commit) []string {
		return []string{stages.Short(c.ID), c.Subject, strings.Join(c.Files, ", ")}
	})
	stage := schemas.Section{Title: fmt.Sprintf("Stage %d: %s", r.Stage, r.Title), Blocks: []schemas.Block{{Table: commits}}}
	if r.Verdict == stages.Closed {
		return []schemas.Section{stage, stages.TrailSection(r.Trail)}
	}
	claim, _ := stages.ClaimOf(s)
	var verdicts []string
	for _, review := range phases.Answers[schemas.StageReview](s, phases.AnalyseKey) {
		verdicts = append(verdicts, fmt.Sprintf("%s: %s", review.Worker.ID, review.Value.Verdict))
	}
	stage.Blocks = append(stage.Blocks,
		schemas.Block{Caption: "Changes", Items: notes.Changes},
		schemas.Block{Caption: "Verifiers", Items: verdicts},
		schemas.Block{Caption: "Blocking findings", Items: stages.Lines(r.Blocking)},
		schemas.Block{Caption: "Worktree", Code: claim.Dir})
	evidence := stages.Checked(s).Section()
	evidence.Blocks = append(evidence.Blocks, observations(s)...)
	return []schemas.Section{stage, stages.TrailSection(r.Trail), evidence}
}
