package fix

import (
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/lead"
	"okstra/schemas"
)

func setNext(s run.State, c judged, k kept, from origin, o *run.Outcome) {
	switch {
	case c.Verdict == gate.Undecided:
		o.Next = schemas.Next{Phase: route.Fix, Status: schemas.NextPending, Rationale: "A finding awaits your word."}
	case c.Verdict != gate.Pass:
		o.Status, o.Next = schemas.Blocked, wayOn(s.Task, c, from)
		if i := slices.IndexFunc(c.Holding, func(b gate.Blocker) bool { return s.CheckWaiver(b.ID) == nil }); i >= 0 && c.OnlyWaivable() {
			o.Next.Rationale = say.F("%s\n%s", o.Next.Rationale, say.F("Or waive a finding: %s", run.WaiveCommand(s.Task, c.Holding[i].ID)))
		}
		o.Next.Rationale = say.F("%s%s", o.Next.Rationale, assess.HowToWaive(s))
	case k.Branch == "" && from.Branch == "":
		o.Status, o.Next = schemas.Blocked, waiting("Your waiver has put it first. To put it on a branch: okstra recheck %s", s.Task)
	case k.Branch == "":
		o.Status, o.Next = schemas.Blocked, waiting("It was cleared only after the run had left branch %s as it was. To put it there: okstra recheck %s", from.Branch, s.Task)
	case c.Head == from.Shipped:
		o.Next = publish.Shipped(s)
	default:
		o.Next = lead.Ready(route.Handoff, "The branch is ready to ship.")
	}
}

// waiting is a next step that only the operator can take.
func waiting(format string, args ...any) schemas.Next {
	return schemas.Next{Phase: route.Fix, Status: schemas.NextBlocked, Rationale: say.F(format, args...)}
}

// wayOn returns the cheapest step that can help a candidate which has not passed.
func wayOn(task string, c judged, from origin) (next schemas.Next) {
	has := func(is func(gate.Failure) bool) bool { return slices.ContainsFunc(c.Failures, is) }
	// A command that cannot run, or that fails without the change too, says nothing of the candidate.
	ofTheCandidate := func(f gate.Failure) bool {
		return f.Kind != gate.CheckInconclusive && (f.Hit == nil || f.Hit.Signal != gate.FailsOnBase)
	}
	switch {
	case c.Evidence.Stopped != "":
		return waiting("To run its checks to their end: okstra recheck %s", task)
	case c.lacksOnlyReview():
		return waiting("To have it reviewed, once a worker can run: okstra recheck %s", task)
	case len(c.Holding) == 0 && !has(ofTheCandidate):
		return waiting("The cause is not in the change. Mend the config (qa, worktree.setup, sandbox) or what the command needs, and then: okstra recheck %s", task)
	case from.Goal.Change != "":
		next = waiting("Branch %s is as it was. To try again: okstra revise %s 'what should change'", from.Branch, task)
	case from.Passed:
		next = waiting("The work has passed before. To have it mended: okstra revise %s 'what should change'", task)
	case c.Clearable():
		next = waiting("Only what you may waive holds it back. To have the workers try again: okstra fix --task %s", task)
	case c.Unusable != "" || c.Verdict != gate.Fail:
		next = waiting("Once that is mended: okstra fix --task %s", task)
	case has(func(f gate.Failure) bool { return f.Hit == nil && f.Command != "" && f.Command == c.Test.Command }):
		next = lead.Ready(route.ErrorAnalysis, "Find the cause first, and then plan the change.")
	default:
		next = lead.Ready(route.Requirements, "The change reaches further than a fix can see to. Plan it first.")
	}
	if has(func(f gate.Failure) bool { return f.Command != "" }) {
		next.Rationale = say.F("%s\nIf you mend the cause yourself, on the branch or outside the code: okstra recheck %s", next.Rationale, task)
	}
	return next
}
