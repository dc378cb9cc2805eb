package finalverification

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/phases/internal/worktree"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A scope is what a run holds its subject to.
type scope struct {
	// Records are those of the stages in it, and there are none for the operator's own branch.
	Records       []ledger.Record    `json:"records,omitempty"`
	Requirements  []schemas.Coverage `json:"requirements"`
	ExitContracts []string           `json:"exitContracts,omitempty"`
	// Checks are the plan's. Those of the config are not journaled before they run, since one may spell out a secret.
	Checks gate.Checks `json:"checks"`
	// Waived are the findings on this work that were waived in earlier runs, which a fix run may have followed.
	Waived []gate.Waived `json:"waived,omitempty"`
}

// admit settles on --base or --stage, so that the run's request says what it verified.
func admit(ctx context.Context, a *lead.Admission) error {
	st, task, options := a.Home.Store, a.Request.Task, a.Request.Options
	if options[run.RecheckOption] != "" {
		return admitRecheck(ctx, a)
	}
	if options["base"] != "" && options["stage"] != "" {
		return errors.New("--base reviews your own branch and --stage the plan's work; give one of them")
	}
	if options["base"] == "" && options["stage"] == "" {
		if err := fillDefault(ctx, st, a.History, task, options); err != nil {
			return err
		}
	}
	if base := options["base"]; base != "" {
		own, err := ownBranch(ctx, st, base)
		if _, empty := errors.AsType[run.Refusal](err); empty {
			return cmp.Or(unlessMerged(ctx, a), err)
		} else if err == nil {
			sizeDiff(ctx, a, st, ledger.Record{Base: own.Base, Head: own.Commit})
		}
		return err
	}
	st, err := a.Enter(ctx, projectOf(a.History, options["stage"]))
	if err != nil {
		return err
	}
	sc, _, err := stageScope(st, a.History, task, options["stage"])
	if err != nil {
		return err
	}
	sizeDiff(ctx, a, st, sc.Records...)
	return proof.Vet(sc.Checks, task)
}

// projectOf returns the project in which the stages that --stage names are verified.
func projectOf(h run.History, option string) string {
	if number, _ := ledger.Number(option); number != 0 { // a bad one is refused with the scope
		return ledger.ProjectOf(h, number)
	}
	return ledger.NextProject(h)
}

func fillDefault(ctx context.Context, st *store.Store, h run.History, task string, options map[string]string) error {
	previous, _ := h.Latest(route.FinalVerification)
	planned, hasPlan := h.Plan()
	unshipped, byStage := ledger.Unshipped(h)
	switch base := previous.Request.Options["base"]; {
	case base != "" && len(ledger.Finished(h)) == 0:
		options["base"] = base
	case !hasPlan:
		if options["base"] = usualBase(ctx, st); options["base"] == "" {
			return run.Refuse(schemas.Blocked, "task %s has no finished stage to verify, and the current branch has not left a default branch; "+
				"to review it, commit your work on a branch, or add --base REF, as in --base main", task)
		}
	case len(unshipped) > 0 && (byStage || len(ledger.Remaining(planned.Plan().Plan, ledger.Done(h))) > 0):
		options["stage"] = strconv.Itoa(unshipped[0])
	default:
		options["stage"] = ledger.All
	}
	return nil
}

func scopeOf(l *lead.Lead, again *assess.Again) (scope, error) {
	if again != nil {
		return sameScope(l, again.Run)
	}
	s := l.State()
	if l.Option("base") != "" {
		brief := schemas.Coverage{ID: "R-001", Statement: say.F("The change does what the brief asks: %s", s.Title)}
		return scope{Requirements: []schemas.Coverage{brief}, Waived: waivedFindings(l.History, nil)}, nil
	}
	sc, planned, err := stageScope(l.Store, l.History, s.Task, l.Option("stage"))
	if err != nil {
		return sc, err
	}
	sc.Waived = waivedFindings(l.History, sc.Records)
	return sc, ledger.SaveKnowledge(l, planned.Plan, planned.Digest)
}

// waivedFindings returns those of every attempt at the stages, and of every verification of them.
// With no stages, it returns those of the verifications of the operator's branch.
func waivedFindings(h run.History, stages []ledger.Record) (waived []gate.Waived) {
	within := func(stage int) bool {
		return slices.ContainsFunc(stages, func(r ledger.Record) bool { return r.Stage == stage })
	}
	for _, s := range h {
		record, built := ledger.Records.Of(s)
		v, verified := ledger.Verifications.Of(s)
		if (built && within(record.Stage)) || (verified && (slices.ContainsFunc(v.Stages, within) || len(v.Stages)+len(stages) == 0)) {
			waived = append(waived, gate.ReviewOf(s).Waived...)
		}
	}
	return waived
}

func stageScope(st *store.Store, h run.History, task, option string) (sc scope, _ *schemas.PlanRecord, err error) {
	number, err := ledger.Number(option)
	if err != nil {
		return sc, nil, err
	}
	planned, err := ledger.Approved(st, h, task)
	if err != nil {
		return sc, nil, err
	}
	plan, done := ledger.PlanIn(planned.Plan(), st.Project()), ledger.Done(h)
	numbers := []int{number}
	if number == 0 {
		numbers = append(ledger.Remaining(plan, done), ledger.In(h, st.Project(), slices.Sorted(maps.Keys(done)))...)
	}
	for _, n := range numbers {
		record, finished := done[n]
		if !finished {
			return sc, nil, unfinished(task, n)
		}
		sc.add(record, planOf(h, n), plan)
	}
	if number == 0 || (len(plan.Stages) == 1 && len(done) == 1) {
		sc.Checks = append(sc.Checks, proof.OfTask(plan)...)
	}
	return sc, planned.Plan(), nil
}

func unfinished(task string, stage int) error {
	return run.Refuse(schemas.Blocked, "stage %d is not finished: okstra run %s --task %s --stage %d", stage, route.Implementation, task, stage)
}

// planOf returns the plan that a finished stage was built to, which a later plan may have replaced.
func planOf(h run.History, number int) schemas.Plan {
	for _, s := range slices.Backward(h) {
		if claim, ok := ledger.ClaimOf(s); ok && claim.Stage == number {
			return claim.Plan
		}
	}
	return schemas.Plan{}
}

// add takes in a stage with the requirements that its own plan, or the current one, has it cover.
func (sc *scope) add(record ledger.Record, own, current schemas.Plan) {
	stage, _ := ledger.Find(own, record.Stage)
	sc.Records, sc.Checks = append(sc.Records, record), append(sc.Checks, proof.OfStage(stage)...)
	sc.ExitContracts = append(sc.ExitContracts, stage.ExitContract)
	for _, r := range slices.Concat(ledger.Owed(current, record.Stage), ledger.Owed(own, record.Stage)) {
		known := slices.ContainsFunc(sc.Requirements, func(other schemas.Coverage) bool { return other.ID == r.ID && other.Stage == r.Stage })
		if !known {
			sc.Requirements = append(sc.Requirements, r)
		}
	}
}

// change returns what the subject is held to.
func (sc scope) change(l *lead.Lead, subject ledger.Subject) proof.Change {
	c := proof.Change{Base: subject.Base, Head: subject.Commit, Checks: sc.Checks, Unplanned: len(sc.Records) == 0, Proven: len(sc.Records) > 0}
	c.Exempt = !c.Unplanned && !slices.ContainsFunc(sc.Checks, func(check gate.Check) bool { return check.Kind == gate.Conformance })
	c.PassedAt = map[int]string{}
	c.MayLackConformance = true // each stage has answered for its own
	for _, record := range sc.Records {
		plan := planOf(l.History, record.Stage)
		stage, _ := ledger.Find(plan, record.Stage)
		c.Intent.Add(plan, stage)
		c.PassedAt[record.Stage] = record.Head
		tip, kept := subject.Tips[record.Branch]
		c.Proven = c.Proven && record.Proven && (!kept || tip == record.Head)
		if record.Proof == schemas.ProofShown {
			c.Inherited = record.Proof
		}
	}
	return c
}

// warnings returns those of the stages, less any that is said elsewhere.
func (sc scope) warnings(said ...string) (warnings []string) {
	for _, record := range sc.Records {
		for _, warning := range record.Warnings {
			if !slices.Contains(said, warning) {
				warnings = append(warnings, say.F("Stage %d: %s", record.Stage, warning))
			}
		}
	}
	return warnings
}

// rollbacks says how to undo each stage, the last first.
func (sc scope) rollbacks() (lines []string) {
	for _, record := range slices.Backward(sc.Records) {
		if record.Rollback.Status != "" {
			lines = append(lines, say.F("Stage %d: %s", record.Stage, record.Rollback))
		}
	}
	return lines
}

// sizeDiff tells a dry run how much of the work its workers will be shown. Stages are added up, since to merge them is an effect.
func sizeDiff(ctx context.Context, a *lead.Admission, st *store.Store, work ...ledger.Record) {
	if !a.DryRun {
		return
	}
	var whole strings.Builder
	for _, r := range work {
		part, _ := worktree.Project(st).Diff(ctx, r.Base, r.Head) // commits that were squashed and collected are left out of the estimate
		whole.WriteString(part)
	}
	a.DiffBytes = proof.ShownBytes(whole.String())
}
