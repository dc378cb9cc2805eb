package implementation

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"okstra/internal/code/source"
	"okstra/internal/lang/say"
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

// place says where a stage is built. What was begun under an earlier plan goes on there, if it is still the same work on the same code.
func (a attempt) place(ctx context.Context, claim *ledger.Claim, last ledger.Claim) error {
	claim.Place, claim.BegunUnder = last.Place, last.BegunUnder
	if last.PlanDigest == claim.PlanDigest {
		return nil
	}
	why, err := a.whyAfresh(ctx, *claim, last)
	if err != nil {
		return err
	}
	if why == "" {
		claim.BegunUnder = last.Origin()
		return a.Notice("The plan has changed since stage %d was begun. It goes on from the work on %s.", claim.Stage, last.Branch)
	}
	if claim.Place, claim.BegunUnder = a.freePlace(ctx, claim.Stage), ""; last.Branch == "" {
		return nil
	}
	return a.Notice("Stage %d starts afresh, since %s. Its earlier work stays on %s.", claim.Stage, why, last.Branch)
}

// whyAfresh is empty if the work of the last claim serves the new one.
func (a attempt) whyAfresh(ctx context.Context, claim, last ledger.Claim) (string, error) {
	was, _ := ledger.Find(last.Plan, last.Stage)
	now, _ := ledger.Find(claim.Plan, claim.Stage)
	switch {
	case last.Branch == "" || last.Project != claim.Project || !sameWork(was, now):
		return "the plan has made it other work", nil
	case last.Trunk != claim.Trunk && last.TrunkAt != claim.TrunkAt:
		return "it builds on another base", nil
	case last.PlannedAt == claim.PlannedAt || last.PlannedAt == "" || claim.PlannedAt == "":
		return "", nil
	}
	changed, err := a.project.DiffNames(ctx, last.TrunkAt, claim.PlannedAt, plannedPaths(claim.Plan, now)...)
	if err != nil || len(changed) == 0 {
		return "", err
	}
	return say.F("the plan is now written for a later %s", changed[0]), nil
}

// sameWork reports whether two versions of a stage build on the same stages, and have their title or a file beside the tests in common.
func sameWork(was, now schemas.Stage) bool {
	if !slices.Equal(slices.Sorted(slices.Values(was.DependsOn)), slices.Sorted(slices.Values(now.DependsOn))) {
		return false
	}
	before := plannedPaths(schemas.Plan{}, was)
	return was.Title == now.Title || slices.ContainsFunc(plannedPaths(schemas.Plan{}, now), func(path string) bool {
		return source.RoleOf(path) != source.Test && slices.Contains(before, path)
	})
}

// asksTheSame reports whether two plans ask the same of a stage, whatever commands they check it with.
// The review of the one then holds for the other.
func asksTheSame(a, b schemas.Plan, number int) bool {
	asks := func(plan schemas.Plan) string {
		stage, _ := ledger.Find(plan, number)
		job := assignmentFor(plan, stage)
		job.Stage.Pre, job.Stage.Validation, job.Stage.Conformance, job.Stage.Steps = nil, nil, schemas.Conformance{}, slices.Clone(stage.Steps)
		for i := range job.Stage.Steps {
			job.Stage.Steps[i].Command = ""
		}
		return string(lead.JSON(job))
	}
	return asks(a) == asks(b)
}

// replanned reports whether the stage's last run had another version of it.
func (a attempt) replanned() bool {
	earlier := a.earlier()
	if len(earlier) == 0 {
		return false
	}
	last, _ := ledger.ClaimOf(earlier[len(earlier)-1])
	was, _ := ledger.Find(last.Plan, last.Stage)
	return string(lead.JSON(was)) != string(lead.JSON(a.stage))
}
