package finalverification

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/phases/internal/stages"
	"okstra/schemas"
)

// judge reaches the verdict. The report writer's notes can add conditions and risks, and lift nothing.
func judge(s run.State, notes schemas.AcceptanceNotes) stages.Verification {
	subject, _ := run.Recall[stages.Subject](s, stages.SubjectKey)
	checks := stages.Checked(s)
	v := stages.Verification{
		Subject: subject, Checks: stages.Lines(checks), Conditions: withAnswers(s, notes.Conditions), ResidualRisks: notes.ResidualRisks,
		Failures: stages.Lines(slices.Concat(checks.With(stages.Failed), checks.With(stages.Inconclusive))),
	}
	for _, c := range checks {
		if c.Advisory && c.Result != stages.Passed {
			v.ResidualRisks = append(v.ResidualRisks, c.String())
		}
	}
	weighFindings(s, &v)
	weighRequirements(s, &v)
	switch {
	case len(v.Failures)+len(v.Blocking) > 0:
		v.Verdict = stages.Blocked
	case len(v.Conditions) > 0:
		v.Verdict = stages.Conditional
	default:
		v.Verdict = stages.Accepted
	}
	return v
}

func weighFindings(s run.State, v *stages.Verification) {
	holding, open := stages.Weigh(s)
	for _, blocker := range holding {
		if len(blocker.Evidence) == 0 {
			v.ResidualRisks = append(v.ResidualRisks, blocker.String()+" (no evidence was given)")
		} else {
			v.Blocking = append(v.Blocking, blocker)
		}
	}
	for _, f := range open {
		if len(f.Evidence) == 0 {
			v.ResidualRisks = append(v.ResidualRisks, fmt.Sprintf("%s %s (undecided, and no evidence was given)", f.ID, f.Title))
		} else {
			v.Conditions = append(v.Conditions, schemas.ReleaseCondition{Statement: fmt.Sprintf("%s is shown not to hold: %s", f.ID, f.Title), BlocksRelease: true})
		}
	}
}

// weighRequirements wants evidence for each: a citation that holds or, if nobody doubts it, its stage's checks having passed.
func weighRequirements(s run.State, v *stages.Verification) {
	sc, _ := run.Recall[scope](s, scopeKey)
	proofs, _ := run.Recall[map[string]proof](s, proofsKey)
	all := stages.Checked(s)
	for _, r := range sc.Requirements {
		checks := slices.DeleteFunc(slices.Clone(all), func(c stages.Check) bool { return c.Stage != r.Stage || c.Advisory })
		passed := len(checks.With(stages.Passed)) == len(checks)
		t := sc.trace(r, v.Commit)
		t.Test = checks.Tally()
		switch p := proofs[r.ID]; {
		case !passed:
			t.Verdict = "not shown: a check did not pass"
		case p.Cited != "":
			t.Verdict = "met: " + p.Cited
		case p.NeedsService && !p.Doubted:
			t.Verdict = "needs an outside service"
			v.ResidualRisks = append(v.ResidualRisks, fmt.Sprintf("%s can be checked only with an outside service: %s", r.ID, r.Statement))
		case len(checks) > 0 && !p.Doubted:
			t.Verdict = "met, by the checks alone"
		default:
			t.Verdict = "no evidence"
			v.Failures = append(v.Failures, fmt.Sprintf("%s has no evidence: %s", r.ID, r.Statement))
		}
		v.Trail = append(v.Trail, t)
	}
}

// trace returns a requirement's trail as far as its commits.
func (sc scope) trace(r schemas.Coverage, commit string) stages.Trace {
	for _, record := range sc.Records {
		if i := slices.IndexFunc(record.Trail, func(t stages.Trace) bool { return t.Requirement == r.ID }); i >= 0 && record.Stage == r.Stage {
			return record.Trail[i]
		}
	}
	return stages.Trace{Requirement: r.ID, Statement: r.Statement, Commits: []string{stages.Short(commit)}}
}

func conclude(s run.State) run.Outcome {
	o, notes, drafted := phases.Drafted[schemas.AcceptanceNotes](s)
	v := judge(s, notes)
	if !drafted {
		o.Summary = "The report writer failed, so this report holds okstra's own record alone."
	}
	o.Verdict, o.Summary, o.Commit, o.Body, o.Diff = v.Verdict, headline(v)+"\n\n"+o.Summary, v.Commit, phases.JSON(v), stages.DiffFile
	o.Sections = []schemas.Section{
		{Title: "Acceptance", Blocks: []schemas.Block{
			{Text: fmt.Sprintf("Verified: %s, from %s to %s.", v.Name(), stages.Short(v.Base), stages.Short(v.Commit))},
			{Caption: "Blockers", Items: blockers(v)},
			{Caption: "Conditions", Items: stages.Lines(v.Conditions)},
			{Caption: "Residual risks", Items: v.ResidualRisks},
		}},
		stages.TrailSection(v.Trail), stages.Checked(s).Section(),
	}
	switch {
	case v.ReleaseReady():
		o.Next = phases.Ready(route.Handoff, "The commit is ready for release.")
	case v.Verdict != stages.Blocked && len(undecided(s)) > 0:
		o.Next = schemas.Next{Phase: route.Handoff, Status: schemas.NextPending, Rationale: "A finding awaits your word."}
	default:
		o.Status, o.Next = schemas.Blocked, wayBack(v, stages.Checked(s), o.Next)
		o.Next.Rationale += howToMeet(s, notes.Conditions)
	}
	return o
}

func blockers(v stages.Verification) []string {
	return slices.Concat(v.Failures, stages.Lines(v.Blocking))
}

func headline(v stages.Verification) string {
	subject := fmt.Sprintf("%s at %s", v.Name(), stages.Short(v.Commit))
	switch v.Verdict {
	case stages.Blocked:
		return fmt.Sprintf("Blocked: %s. %s.", subject, strings.Join(blockers(v), "; "))
	case stages.Conditional:
		return fmt.Sprintf("Accepted on conditions: %s. %s.", subject, strings.Join(stages.Lines(v.Conditions), "; "))
	default:
		return fmt.Sprintf("Accepted: %s.", subject)
	}
}

// wayBack keeps the report writer's pick if it leads to where the fault can be mended.
func wayBack(v stages.Verification, checks stages.Checks, picked schemas.Next) schemas.Next {
	own := len(v.Stages) == 0
	switch inconclusive := len(checks.With(stages.Inconclusive)); {
	case inconclusive > 0 && inconclusive == len(blockers(v)):
		return phases.Ready(route.FinalVerification, "A check could not run to its end. Mend the environment (worktree.setup, --timeout), and verify again.")
	case !slices.Contains([]string{"", route.Handoff, route.FinalVerification, route.Implementation, schemas.Done}, picked.Phase):
		return picked
	case own:
		return phases.Ready(route.ErrorAnalysis, "The blockers need a diagnosis. If you mend them yourself, commit and run final-verification again.")
	default:
		return phases.Ready(route.Implementation, "A fix run mends what stands in the way of the release.")
	}
}
