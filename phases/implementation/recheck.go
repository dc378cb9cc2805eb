package implementation

import (
	"context"
	"slices"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// lastBuilt returns the run that last had a stage's worktree, or any stage's for 0, if its commit can be checked again.
func lastBuilt(h run.History, task string, number int, planned *schemas.PlanRecord) (run.State, result, error) {
	for _, s := range slices.Backward(h) {
		claim, claimed := ledger.ClaimOf(s)
		_, recorded := ledger.Records.Of(s)
		switch {
		case !claimed || (number != 0 && claim.Stage != number) || (!recorded && !ledger.WorkspaceStep.Taken(s)):
			continue
		case !recorded || !asksTheSame(claim.Plan, ledger.PlanIn(planned, claim.Project), claim.Stage):
			return s, result{}, run.Refuse(schemas.Blocked, "stage %d has no judged commit of the current plan to check again: okstra run %s --task %s --stage %[1]d",
				claim.Stage, route.Implementation, task)
		}
		r, err := judge(s)
		if err != nil {
			return s, r, err
		}
		return s, r, ledger.CanRecheck(s, r.evidence.Review)
	}
	return run.State{}, result{}, run.Refuse(schemas.Blocked, "nothing has been built that could be checked again: okstra run %s --task %s", route.Implementation, task)
}

// recheck runs the stage's checks again on the commit of its last run, and keeps that run's review.
func (a attempt) recheck(ctx context.Context) error {
	earlier, was, err := lastBuilt(a.history, a.State().Task, a.stage.Number, &schemas.PlanRecord{Plan: a.claim.Plan})
	if err != nil {
		return err
	}
	kept, err := lead.Do(a.Lead, ledger.RecheckStep, func() (ledger.Recheck, error) {
		return ledger.Recheck{Of: earlier.Ref, Review: *was.evidence.Review, NewNames: was.NewNames, Flag: was.flag}, nil
	})
	if err != nil {
		return err
	}
	c, err := lead.Do(a.Lead, changeStep, func() (change, error) { return was.change, nil })
	if err != nil {
		return err
	}
	if err := proof.Prepare(ctx, a.Lead); err != nil {
		return err
	}
	if _, err := a.gatherEvidence(ctx, c); err != nil {
		return err
	}
	// Only now does this run speak for the stage, so one that stops early leaves the earlier verdict standing.
	if _, err := lead.Do(a.Lead, ledger.WorkspaceStep, func() (ledger.Workspace, error) { return ledger.WorkspaceStep.Result(earlier) }); err != nil {
		return err
	}
	if err := kept.KeepOpen(a.Lead, earlier); err != nil {
		return err
	}
	r, err := a.askOperator(ctx)
	if err != nil {
		return err
	}
	return a.finish(r.Done())
}
