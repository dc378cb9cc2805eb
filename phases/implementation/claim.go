package implementation

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"okstra/internal/run"
	"okstra/internal/store/projects"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// claimStage takes a stage for the run, or makes sure that a resumed run still has its own.
// A claim is a step in the journal. It is chosen and written under one lock, so that two processes never take one stage.
func claimStage(ctx context.Context, l *lead.Lead) (attempt, error) {
	a := attempt{Lead: l, project: worktree.Project(l.Store)}
	lock := flock.New(filepath.Join(l.Store.TaskDir(l.State().Task), ".claims.lock"))
	err := lock.Lock()
	if err != nil {
		return a, fmt.Errorf("lock the stages of task %s: %w", l.State().Task, err)
	}
	defer lock.Close()
	if a.history, err = others(l); err != nil {
		return a, err
	}
	if _, err = lead.Do(l, ledger.ClaimStep, func() (ledger.Claim, error) { return a.newClaim(ctx) }); err != nil {
		return a, err
	}
	a.claim, _ = ledger.ClaimOf(l.State()) // it has just been read
	a.stage, _ = ledger.Find(a.claim.Plan, a.claim.Stage)
	if holder, last := lastClaim(a.history, a.claim.Stage); last.Attempt > a.claim.Attempt {
		return a, run.Refuse(schemas.Blocked, "While this run was stopped, run %s took stage %d over.", holder.Ref, a.claim.Stage)
	}
	return a, nil
}

// others reads the task's other runs afresh.
func others(l *lead.Lead) (run.History, error) {
	self := l.State().Ref
	history, err := l.Store.History(self.Task)
	return slices.DeleteFunc(history, func(s run.State) bool { return s.Ref == self }), err
}

func (a attempt) newClaim(ctx context.Context) (ledger.Claim, error) {
	task := a.State().Task
	planned, err := ledger.Approved(a.Store, a.history, task)
	if err != nil {
		return ledger.Claim{}, overtaken(err)
	}
	claim := ledger.Claim{Project: a.Store.Project(), PlanDigest: planned.Plan().Digest, PlannedAt: planned.Outcome.Commit}
	if claim.Plan = ledger.PlanIn(planned.Plan(), claim.Project); claim.Project != "" {
		claim.PlannedAt = projects.Set(planned.Plan().Projects).Commit(claim.Project)
	}
	wanted, listed, _ := readStages(a.Option("stage")) // it was admitted
	stage, err := picker{
		store: a.Store, task: task, history: a.history, plan: claim.Plan, listed: listed, entered: true,
		closing: a.Option("close") != "", rechecking: a.Option(run.RecheckOption) != "",
	}.pick(wanted)
	if err != nil {
		return claim, overtaken(err)
	}
	_, last := lastClaim(a.history, stage.Number)
	claim.Stage, claim.Attempt = stage.Number, last.Attempt+1
	if err := worktree.Follow(ctx, a.Store, task); err != nil {
		return claim, err
	}
	if claim.Trunk, claim.TrunkAt, err = worktree.Trunk(ctx, a.Store, a.history, a.Option("base")); err != nil {
		return claim, err
	}
	err = a.place(ctx, &claim, last)
	claim.Dir = a.Store.Here(claim.Dir)
	return claim, err
}

// overtaken ends a run that was admitted, and then lost its stage or its plan to another process.
func overtaken(err error) error {
	if _, refused := errors.AsType[run.Refusal](err); refused || errors.Is(err, run.ErrAlreadyDone) {
		return fmt.Errorf("no stage could be claimed, since %w: %s", run.ErrOvertaken, err.Error())
	}
	return err
}

// freePlace names a branch that does not exist, so that no work for an earlier plan is taken for this one's.
func (a attempt) freePlace(ctx context.Context, number int) ledger.Place {
	name := fmt.Sprintf("stage-%d", number)
	for version := 2; ; version++ {
		place := worktree.PlaceFor(a.Store, a.State().Task, name)
		if !worktree.Taken(ctx, a.Store, place) {
			return place
		}
		name = fmt.Sprintf("stage-%d-v%d", number, version)
	}
}

// earlier returns the runs that had this stage's worktree before, oldest first.
func (a attempt) earlier() run.History {
	return slices.DeleteFunc(slices.Clone(a.history), func(s run.State) bool {
		claim, _ := ledger.ClaimOf(s)
		return claim.Branch != a.claim.Branch || claim.Origin() != a.claim.Origin() || !ledger.WorkspaceStep.Taken(s)
	})
}
