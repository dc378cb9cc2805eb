package finalverification

import (
	"context"
	"fmt"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/questions"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

func conclude(s run.State) run.Outcome {
	if found, landed := ledger.LandingOf(s); landed {
		return concludeLanded(found)
	}
	o, _, drafted := lead.Drafted[schemas.AcceptanceNotes](s)
	r, err := judge(s)
	if err != nil {
		return lead.Lacking(s, err)
	}
	v := r.Verification
	if r.assessed.Kept != nil {
		o.Summary = r.assessed.Kept.Note()
	} else if !drafted {
		o.Summary = "The report writer failed, so this report holds okstra's own record alone."
	}
	o.Verdict, o.Summary, o.Commit, o.Body, o.Diff = string(v.Verdict), say.F("%s\n%s\n\n%s", headline(v), v.Ran, o.Summary), v.Commit, lead.JSON(v), assess.DiffFile("")
	o.Proof, o.Unheld = v.Proof, r.assessed.Unheld
	o.Sections = []schemas.Section{
		{Title: "Acceptance", Blocks: slices.Concat([]schemas.Block{
			{Text: say.F("Verified: %s, from %s to %s.", v.Name(), ledger.Short(v.Base), ledger.Short(v.Commit))},
			{Caption: "Blockers", Items: ledger.Lines(v.Blockers)},
			{Caption: "Conditions", Items: ledger.Lines(v.Conditions)},
			{Caption: "Residual risks", Items: ledger.Lines(v.Risks)},
			{Caption: "Waived", Items: ledger.Lines(v.Waived)},
			{Caption: "Warnings", Items: v.Warnings},
			{Caption: "Rollback", Items: r.rollbacks},
		}, r.inventory.blocks())},
		ledger.TrailSection(v.Trail), r.assessed.Section(),
	}
	switch {
	case v.ReleaseReady():
		o.Next = lead.Ready(route.Handoff, "The commit is ready for release.")
	case v.Verdict != gate.Blocked && len(r.assessed.Undecided) > 0:
		o.Next = schemas.Next{Phase: route.Handoff, Status: schemas.NextPending, Rationale: assess.AwaitWord(s)}
	case v.Verdict == gate.Conditional && s.Lean && slices.ContainsFunc(s.Clarifications, schemas.Clarification.Blocking):
		o.Next = schemas.Next{Phase: route.Handoff, Status: schemas.NextPending} // or the chain would pay for a fix run before the operator has spoken
	default:
		o.Status, o.Next = schemas.Blocked, wayBack(s.Task, v, o.Next)
		if v.Verdict == gate.Conditional {
			o.Next.Rationale = say.F("%s%s", o.Next.Rationale, howToMeet(s, r.notes.Conditions))
		}
		o.Next.Rationale = say.F("%s%s", o.Next.Rationale, assess.HowToWaive(s))
	}
	return o
}

func obstacles(v ledger.Verification) []string {
	return slices.Concat(v.Failures, ledger.Lines(v.Blocking))
}

func headline(v ledger.Verification) string {
	name, commit := v.Name(), ledger.Short(v.Commit)
	switch v.Verdict {
	case gate.Blocked:
		return say.F("Blocked: %s at %s. %s.", name, commit, say.Join(obstacles(v), "; "))
	case gate.Conditional:
		return say.F("Accepted on conditions: %s at %s. %s.", name, commit, say.Join(ledger.Lines(v.Conditions), "; "))
	default:
		return say.F("Accepted: %s at %s.", name, commit)
	}
}

// wayBack keeps the report writer's pick if it leads to where the fault can be mended.
func wayBack(task string, v ledger.Verification, picked schemas.Next) schemas.Next {
	own := len(v.Stages) == 0
	conclusive := func(f gate.Failure) bool { return f.Kind != gate.CheckInconclusive }
	switch {
	case len(v.Causes) > 0 && len(v.Blocking) == 0 && !slices.ContainsFunc(v.Causes, conclusive):
		return lead.Ready(route.FinalVerification, say.F("A check could not run to its end. Mend the environment (worktree.setup, --timeout), and then: okstra recheck %s", task))
	case !slices.Contains([]string{"", route.Handoff, route.FinalVerification, route.Implementation, schemas.Done}, picked.Phase):
		return picked
	case own && len(v.Causes) > 0 && len(v.Blocking) == 0 && !slices.ContainsFunc(v.Causes, func(f gate.Failure) bool { return f.Command == "" }):
		return schemas.Next{Phase: route.FinalVerification, Status: schemas.NextBlocked, Rationale: say.F("Mend what fails, commit that, and then: okstra recheck %s", task)}
	case own:
		return lead.Ready(route.ErrorAnalysis, "The blockers need a diagnosis. If you mend them yourself, commit and run final-verification again.")
	default:
		return lead.Ready(route.Implementation, "A fix run mends what stands in the way of the release.")
	}
}

// The options of the question about a condition.
var (
	conditionMet  = schemas.Choice{ID: "yes", Label: "yes: it is met"}
	conditionOpen = schemas.Choice{ID: "no", Label: "no: not yet"}
)

func conditionKey(index int) string { return fmt.Sprintf("condition/%d", index+1) }

// askAboutConditions asks after each one that blocks. It may be nothing that code can meet, and then only the operator knows.
func askAboutConditions(ctx context.Context, l *lead.Lead, conditions []schemas.ReleaseCondition) error {
	var blocks schemas.Blocks
	if l.State().Lean {
		blocks = schemas.BlocksNextPhase
	}
	for i, c := range conditions {
		if !c.BlocksRelease {
			continue
		}
		_, err := l.Ask(ctx, schemas.Clarification{Key: conditionKey(i), Scope: schemas.ScopeReport, Form: schemas.FormOne, Question: schemas.Question{
			Kind: schemas.KindDataPoint, Blocks: blocks, Statement: say.F("The release waits for this: %q. Is it met?", c.Statement),
		}}.Offering(conditionMet, conditionOpen), questions.Leave)
		if err != nil {
			return err
		}
	}
	return nil
}

// withAnswers returns the conditions, of which those that the operator says are met no longer block.
func withAnswers(s run.State, conditions []schemas.ReleaseCondition) []schemas.ReleaseCondition {
	conditions = slices.Clone(conditions)
	for i, c := range conditions {
		if question, _ := s.Asked(conditionKey(i)); question.Took(conditionMet) {
			conditions[i] = schemas.ReleaseCondition{Statement: say.F("%s (met, by the answer to %s)", c.Statement, question.ID)}
		}
	}
	return conditions
}

// howToMeet says how to answer for each condition whose question is open.
func howToMeet(s run.State, conditions []schemas.ReleaseCondition) (advice string) {
	for i, c := range conditions {
		question, asked := s.Asked(conditionKey(i))
		if !asked && c.BlocksRelease {
			return say.F("\nOr, to be asked whether the conditions are met: okstra recheck %s", s.Task)
		}
		if asked && question.Status == schemas.Open {
			advice = say.F("%s\nOr, once condition %d is met: okstra answer %s %s yes", advice, i+1, s.Task, question.ID)
		}
	}
	return advice
}
