package implementation

import (
	"context"
	"slices"

	"okstra/internal/run"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/commits"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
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
		return s, r, r.assessed.CanKeep(s)
	}
	return run.State{}, result{}, run.Refuse(schemas.Blocked, "nothing has been built that could be checked again: okstra run %s --task %s", route.Implementation, task)
}

// recheck runs the stage's checks again on its branch as it is now, and keeps the review of its last run.
func (a attempt) recheck(ctx context.Context) error {
	earlier, was, err := lastBuilt(a.history, a.State().Task, a.stage.Number, &schemas.PlanRecord{Plan: a.claim.Plan})
	if err != nil {
		return err
	}
	c, err := lead.Do(a.Lead, changeStep, func() (change, error) {
		base, head, err := assess.Present(ctx, a.project, a.claim.Trunk, a.claim.Branch, was.Base, was.Head)
		if err == nil {
			err = worktree.KeepBase(ctx, a.Lead, a.claim.Branch, base, head)
		}
		if err != nil {
			return change{}, err
		}
		c, err := a.describe(ctx, base, head)
		if err == nil {
			c.Hooks, err = commits.Recheck(ctx, a.Lead, was.assessed.Terms.Hooks, base, head, a.claim.Branch)
		}
		return c, err
	})
	if err != nil {
		return err
	}
	again := a.toAssess(c)
	again.Again = &assess.Again{Run: earlier, Assessment: was.assessed, Head: was.Head, Said: assess.Said{NewNames: was.NewNames, Flag: was.flag}}
	if _, err := assess.Run(ctx, a.Lead, a.policy(assignment{}, c), again); err != nil {
		return err
	}
	// Only now does this run speak for the stage, so one that stops early leaves the earlier verdict standing.
	_, err = lead.Do(a.Lead, ledger.WorkspaceStep, func() (ledger.Workspace, error) {
		w, err := ledger.WorkspaceStep.Result(earlier)
		w.Base = c.Base
		return w, err
	})
	if err != nil {
		return err
	}
	return a.finish()
}
