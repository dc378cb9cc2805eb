package finalverification

import (
	"slices"

	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/schemas"
)

// stageReviewStep names the run whose verifiers have judged the release already, and is zero if there is none.
var stageReviewStep = run.Step[run.Ref]{Key: "stage-review"}

// stageReview returns the review of a plan's only stage, if a lean run can keep it in place of one of its own.
// A value that differs from the brief's is for reviewers to weigh, and those of the stage were not shown it.
func stageReview(l *lead.Lead, sc scope, subject ledger.Subject, inv inventory) (*assess.Again, error) {
	if !l.State().Lean || len(inv.warnings()) > 0 {
		return nil, nil
	}
	ref, err := lead.Do(l, stageReviewStep, func() (run.Ref, error) { return reviewedIn(l.State(), l.History, sc, subject), nil })
	built, found := list.Find(l.History, func(s run.State) bool { return s.Ref == ref })
	if err != nil || !found {
		return nil, err
	}
	again := &assess.Again{Run: built, Head: subject.Commit}
	if built.Draft != nil {
		again.Said.Summary = built.Draft.Summary
	}
	for _, review := range lead.Answers[schemas.FinalReview](built, lead.AnalyseKey) {
		stated := list.Where(review.Value.Conditions, func(c schemas.ReleaseCondition) bool { return c.Statement != "" })
		again.Said.Notes.Conditions = list.Add(again.Said.Notes.Conditions, stated...)
	}
	again.Assessment, err = assess.Of(built, "")
	return again, err
}

// reviewedIn returns the task's last run, if that was asked all that s would ask, about the very same commits.
// A critic has been asked nothing, and an answer that goes against the work needs workers to take it in.
func reviewedIn(s run.State, h run.History, sc scope, subject ledger.Subject) run.Ref {
	unheard := func(c schemas.Clarification) bool { return c.Holding() || c.Departs() }
	if len(sc.Records) != 1 || len(s.Active(run.RoleCritic)) > 0 || slices.ContainsFunc(s.Clarifications, unheard) {
		return run.Ref{}
	}
	last := h[len(h)-1]
	record, _ := ledger.Records.Of(last)
	claim, _ := ledger.ClaimOf(last)
	planned, _ := h.Plan()
	sameWork := record.Base == subject.Base && record.Head == subject.Commit
	sameTerms := last.Brief == s.Brief && s.Request.Directive == "" && claim.PlanDigest == planned.Plan().Digest
	if !ledger.FinalStep.Taken(last) || !record.Done() || !sameWork || !sameTerms {
		return run.Ref{}
	}
	return last.Ref
}
