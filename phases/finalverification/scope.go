package finalverification

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"okstra/internal/git"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/phases/internal/stages"
	"okstra/schemas"
)

// A scope is what a run holds its subject to.
type scope struct {
	// Records are those of the stages in it, and there are none for the operator's own branch.
	Records       []stages.Record    `json:"records,omitempty"`
	Requirements  []schemas.Coverage `json:"requirements"`
	ExitContracts []string           `json:"exitContracts,omitempty"`
	// Checks are the plan's. Those of the config are not journaled before they run, since one may spell out a secret.
	Checks stages.Checks `json:"checks"`
}

// admit settles on --base or --stage, so that the run's request says what it verified.
func admit(ctx context.Context, a *phases.Admission) error {
	st, task, options := a.Engine.Store, a.Request.Task, a.Request.Options
	if options["base"] != "" && options["stage"] != "" {
		return errors.New("--base reviews your own branch and --stage the plan's work; give one of them")
	}
	if options["base"] == "" && options["stage"] == "" {
		if err := fillDefault(a.History, task, options); err != nil {
			return err
		}
	}
	if base := options["base"]; base != "" {
		if _, err := ownBranch(ctx, st, base); err != nil {
			return err
		}
		return stages.QAChecks(a.Config).Vet(task)
	}
	sc, _, err := stageScope(st, a.History, task, options["stage"])
	return cmp.Or(err, sc.Checks.Vet(task), stages.QAChecks(a.Config).Vet(task))
}

func fillDefault(h phases.History, task string, options map[string]string) error {
	previous, _ := h.Latest(route.FinalVerification)
	planned, hasPlan := h.Plan()
	unshipped, byStage := stages.Unshipped(h)
	switch base := previous.Request.Options["base"]; {
	case base != "" && len(stages.Finished(h)) == 0:
		options["base"] = base
	case !hasPlan:
		return run.Refuse(schemas.Blocked, "task %s has no finished stage to verify; to review the current branch, add --base REF, as in --base main", task)
	case len(unshipped) > 0 && (byStage || len(stages.Remaining(planned.Plan().Plan, stages.Done(h))) > 0):
		options["stage"] = strconv.Itoa(unshipped[0])
	default:
		options["stage"] = stages.All
	}
	return nil
}

func scopeOf(l *phases.Lead) (scope, error) {
	s := l.State()
	if l.Option("base") != "" {
		brief := schemas.Coverage{ID: "R-001", Statement: "The change does what the brief asks: " + s.Title}
		return scope{Requirements: []schemas.Coverage{brief}}, nil
	}
	sc, plan, err := stageScope(l.Store, l.History, s.Task, l.Option("stage"))
	if err != nil {
		return sc, err
	}
	return sc, stages.SaveKnowledge(l, plan)
}

func stageScope(st *store.Store, h phases.History, task, option string) (sc scope, plan schemas.Plan, err error) {
	number, err := stages.Number(option)
	if err != nil {
		return sc, plan, err
	}
	planned, err := stages.Approved(st, h, task)
	if err != nil {
		return sc, plan, err
	}
	plan, done := planned.Plan().Plan, stages.Done(h)
	numbers := []int{number}
	if number == 0 {
		numbers = append(stages.Remaining(plan, done), slices.Sorted(maps.Keys(done))...)
	}
	for _, n := range numbers {
		record, finished := done[n]
		if !finished {
			return sc, plan, run.Refuse(schemas.Blocked, "stage %d is not finished: okstra run %s --task %s --stage %d", n, route.Implementation, task, n)
		}
		sc.add(record, planOf(h, n), plan)
	}
	if number == 0 || (len(plan.Stages) == 1 && len(done) == 1) {
		for _, command := range plan.Validation {
			sc.Checks = append(sc.Checks, stages.Check{Kind: stages.Validation, Command: command})
		}
	}
	return sc, plan, nil
}

// planOf returns the plan that a finished stage was built to, which a later plan may have replaced.
func planOf(h phases.History, number int) schemas.Plan {
	for _, s := range slices.Backward(h) {
		if claim, ok := stages.ClaimOf(s); ok && claim.Stage == number {
			return claim.Plan
		}
	}
	return schemas.Plan{}
}

// add takes in a stage with the requirements that its own plan, or the current one, has it cover.
func (sc *scope) add(record stages.Record, own, current schemas.Plan) {
	stage, _ := stages.Find(own, record.Stage)
	sc.Records, sc.Checks = append(sc.Records, record), append(sc.Checks, stages.ChecksOf(stage)...)
	sc.ExitContracts = append(sc.ExitContracts, stage.ExitContract)
	for _, r := range slices.Concat(current.Requirements, own.Requirements) {
		known := slices.ContainsFunc(sc.Requirements, func(other schemas.Coverage) bool { return other.ID == r.ID && other.Stage == r.Stage })
		if r.Stage == record.Stage && !known {
			sc.Requirements = append(sc.Requirements, r)
		}
	}
}

func fixSubject(ctx context.Context, l *phases.Lead, sc scope) (stages.Subject, error) {
	if len(sc.Records) > 0 {
		return stageSubject(ctx, l, sc.Records)
	}
	subject, err := ownBranch(ctx, l.Store, l.Option("base"))
	if err != nil {
		return subject, err
	}
	dirty, err := stages.Project(l.Store).DirtyFiles(ctx, l.Config.Worktree.Copy)
	if len(dirty) > 0 {
		err = l.Notice("Only what is committed was verified. Your checkout also has uncommitted work, as in %s.", dirty[0])
	}
	return subject, err
}

func ownBranch(ctx context.Context, st *store.Store, base string) (s stages.Subject, err error) {
	repo, err := git.Open(ctx, st.Root())
	if err != nil {
		return s, err
	}
	trunk, err := repo.Resolve(ctx, base)
	if err != nil {
		return s, fmt.Errorf("--base %s: %w", base, err)
	}
	if s.Commit, err = repo.Head(ctx); err != nil {
		return s, err
	}
	if s.Branch, err = repo.Branch(ctx); err != nil {
		return s, err
	}
	if s.Base, err = repo.MergeBase(ctx, trunk, s.Commit); err == nil && (s.Base == "" || s.Base == s.Commit) {
		err = run.Refuse(schemas.Blocked, "%s has no commit on top of %s, so there is nothing to review; commit your work, or name another --base", cmp.Or(s.Branch, "HEAD"), base)
	}
	s.Trunk, s.Tips = base, map[string]string{}
	if s.Branch != "" {
		s.Tips[s.Branch] = s.Commit
	}
	return s, err
}

// stageSubject finds the commit that holds the stages: the end of a branch that has them all, or else a merge on a branch of its own.
func stageSubject(ctx context.Context, l *phases.Lead, records []stages.Record) (stages.Subject, error) {
	repo := stages.Project(l.Store)
	s := stages.Subject{Scope: l.Option("stage"), Tips: map[string]string{}}
	trunk, trunkAt, err := stages.Trunk(ctx, l.Store, l.History, "")
	if err != nil {
		return s, err
	}
	heads := []string{stages.Tip(ctx, repo, records[0])}
	if s.Trunk = trunk; len(records) > 1 {
		if heads, err = stages.Heads(ctx, repo, trunkAt, records); err != nil {
			return s, err
		}
	}
	for _, r := range records {
		s.Stages = append(s.Stages, r.Stage)
		if tip, err := repo.Resolve(ctx, "refs/heads/"+r.Branch); err == nil {
			if s.Tips[r.Branch] = tip; slices.Equal(heads, []string{tip}) {
				s.Branch, s.Commit = r.Branch, tip
			}
		}
	}
	if s.Branch == "" {
		if err := merge(ctx, l, &s, heads); err != nil {
			return s, err
		}
	}
	s.Base, err = start(ctx, repo, records, trunkAt, s.Commit)
	return s, err
}

func merge(ctx context.Context, l *phases.Lead, s *stages.Subject, heads []string) (err error) {
	name := stages.All
	if s.Scope != stages.All {
		name = "only-" + s.Scope
	}
	repo, place := stages.Project(l.Store), stages.PlaceFor(l.Store, l.State().Task, name)
	s.Branch = place.Branch
	s.Commit, _ = repo.Resolve(ctx, "refs/heads/"+place.Branch)
	// A branch that has them all is left alone: the operator may have it checked out.
	lacks := func(head string) bool {
		has, _ := repo.IsAncestor(ctx, head, s.Commit)
		return !has
	}
	if s.Commit == "" || slices.ContainsFunc(heads, lacks) {
		s.Commit, err = stages.Combine(ctx, l, place, stages.Name(s.Stages...), heads)
	}
	s.Tips[s.Branch] = s.Commit
	return err
}

// start returns where the work in commit begins: at the stages' own base, or later if they have been put on a newer trunk.
func start(ctx context.Context, repo git.Repo, records []stages.Record, trunk, commit string) (base string, err error) {
	base = commit
	for _, r := range records {
		if base, err = repo.MergeBase(ctx, base, r.Base); err != nil || base == "" {
			return "", cmp.Or(err, run.Refuse(schemas.Blocked, "Stage %d shares no history with %s.", r.Stage, stages.Short(commit)))
		}
	}
	fork, err := repo.MergeBase(ctx, trunk, commit)
	if err != nil || fork == "" || fork == commit {
		return base, err
	}
	if later, err := repo.IsAncestor(ctx, base, fork); err != nil || !later {
		return base, err
	}
	return fork, nil
}
