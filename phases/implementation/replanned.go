package implementation

import (
	"context"
	"slices"

	"okstra/internal/lang/say"
	"okstra/phases/lead"

	"okstra/internal/code/source"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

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
