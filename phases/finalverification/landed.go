package finalverification

import (
	"context"
	"slices"

	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/publish"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// findLanding fetches the trunk, and looks whether it has all that is in the scope.
func findLanding(ctx context.Context, l *lead.Lead, sc scope, again *assess.Again) (found ledger.Landing, err error) {
	if ledger.SubjectStep.Taken(l.State()) { // an earlier workflow began the run
		return found, nil
	}
	repo := worktree.Project(l.Store)
	if len(sc.Records) == 0 {
		own, err := branchSubject(ctx, l, again)
		if err == nil {
			found.In = publish.MergedInto(ctx, repo, own.Trunk, own.Works()...)
		}
		return found, err
	}
	if err := worktree.Follow(ctx, l.Store, l.State().Task); err != nil {
		return found, err
	}
	trunk, _, err := worktree.Trunk(ctx, l.Store, l.History, "")
	if err != nil {
		return found, err
	}
	if found.In = publish.MergedInto(ctx, repo, trunk, sc.Records...); found.In == "" {
		return found, nil
	}
	found.Stages = list.Map(sc.Records, func(r ledger.Record) int { return r.Stage })
	unshipped, _ := ledger.Unshipped(l.History)
	found.Unshipped = list.Where(unshipped, func(n int) bool { return !slices.Contains(found.Stages, n) })
	if planned, ok := l.History.Plan(); ok {
		found.Unbuilt = ledger.Remaining(planned.Plan().Plan, ledger.Done(l.History))
	}
	return found, nil
}

// unlessMerged explains a branch with no commit of its own, where that is because the work which was last verified has landed.
func unlessMerged(ctx context.Context, a *lead.Admission) error {
	for _, s := range slices.Backward(a.History) {
		if v, ok := ledger.Verifications.Of(s); ok && len(v.Stages) == 0 && s.Request.Options["base"] == a.Request.Options["base"] {
			return publish.UnlessMerged(ctx, a.Home.Store, s.Task, v.Trunk, v.Works()...)
		}
	}
	return nil
}

func concludeLanded(found ledger.Landing) run.Outcome {
	o := run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{
		Verdict: string(publish.Landed), Summary: say.F("Branch %s already has this work, so there is nothing to verify.", found.In),
	}}
	switch still := say.F("Still to ship: %s.", ledger.Name(slices.Sorted(slices.Values(slices.Concat(found.Unshipped, found.Unbuilt)))...)); {
	case len(found.Unshipped) > 0:
		o.Next = lead.Ready(route.FinalVerification, still)
	case len(found.Unbuilt) > 0:
		o.Next = lead.Ready(route.Implementation, still)
	default:
		o.Next = lead.Ready(schemas.Done, "The work has landed.")
	}
	return o
}
