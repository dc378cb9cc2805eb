package implementation

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/stages"
	"okstra/schemas"
)

// claimStage takes a stage for the run, or makes sure that a resumed run still has its own.
// A claim is a step in the journal. It is chosen and written under one lock, so that two processes never take one stage.
func claimStage(ctx context.Context, l *phases.Lead) (attempt, error) {
	a := attempt{Lead: l, project: stages.Project(l.Store)}
	lock := flock.New(filepath.Join(l.Store.TaskDir(l.State().Task), ".claims.lock"))
	err := lock.Lock()
	if err != nil {
		return a, fmt.Errorf("lock the stages of task %s: %w", l.State().Task, err)
	}
	defer lock.Close()
	if a.history, err = others(l); err != nil {
		return a, err
	}
	if a.claim, err = phases.Step(l, stages.ClaimKey, func() (stages.Claim, error) { return a.newClaim(ctx) }); err != nil {
		return a, err
	}
	a.stage, _ = stages.Find(a.claim.Plan, a.claim.Stage)
	if holder, last := lastClaim(a.history, a.claim.Stage); last.Attempt > a.claim.Attempt {
		return a, run.Refuse(schemas.Blocked, "While this run was stopped, run %s took stage %d over.", holder.Ref, a.claim.Stage)
	}
	return a, nil
}

// others reads the task's other runs afresh.
func others(l *phases.Lead) (phases.History, error) {
	self := l.State().Ref
	history, err := l.Store.History(self.Task)
	return slices.DeleteFunc(history, func(s run.State) bool { return s.Ref == self }), err
}

func (a attempt) newClaim(ctx context.Context) (stages.Claim, error) {
	task := a.State().Task
	planned, err := stages.Approved(a.Store, a.history, task)
	if err != nil {
		return stages.Claim{}, overtaken(err)
	}
	claim := stages.Claim{Plan: planned.Plan().Plan, PlannedAt: planned.Outcome.Commit}
	wanted, _ := stages.Number(a.Option("stage")) // it was admitted
	stage, err := board{store: a.Store, task: task, history: a.history, plan: claim.Plan, closing: a.Option("close") != ""}.pick(wanted)
	if err != nil {
		return claim, overtaken(err)
	}
	_, last := lastClaim(a.history, stage.Number)
	claim.Stage, claim.Attempt, claim.Place = stage.Number, last.Attempt+1, last.Place
	if last.Plan.Digest() != claim.Plan.Digest() {
		claim.Place = a.freePlace(ctx, stage.Number)
	}
	claim.Trunk, claim.TrunkAt, err = stages.Trunk(ctx, a.Store, a.history, a.Option("base"))
	return claim, err
}

// overtaken ends a run that was admitted, and then lost its stage or its plan to another process.
func overtaken(err error) error {
	if _, refused := errors.AsType[run.Refusal](err); refused || errors.Is(err, run.ErrAlreadyDone) {
		return run.Refuse(schemas.Blocked, "No stage could be claimed: %v", err)
	}
	return err
}

// freePlace names a branch that does not exist, so that no work for an earlier plan is taken for this one's.
func (a attempt) freePlace(ctx context.Context, number int) stages.Place {
	name := fmt.Sprintf("stage-%d", number)
	for version := 2; ; version++ {
		place := stages.PlaceFor(a.Store, a.State().Task, name)
		if _, err := a.project.Resolve(ctx, "refs/heads/"+place.Branch); err != nil {
			return place
		}
		name = fmt.Sprintf("stage-%d-v%d", number, version)
	}
}

// earlier returns the runs that had this stage's worktree before, oldest first.
func (a attempt) earlier() phases.History {
	return slices.DeleteFunc(slices.Clone(a.history), func(s run.State) bool {
		claim, _ := stages.ClaimOf(s)
		return claim.Place != a.claim.Place || claim.Plan.Digest() != a.claim.Plan.Digest() || !s.Has(stages.WorkspaceKey)
	})
}
