package implementation

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"okstra/dispatch"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// A picker says which of a plan's stages a new run can take.
type picker struct {
	store   *store.Store
	task    string
	history run.History
	plan    schemas.Plan
	// listed are the stages that --stage names, if it names several.
	listed []int
	// closing is set when the stage is to be closed by hand, which needs nothing but that nobody is at work on it.
	closing bool
	// rechecking is set when its checks are to run again, which a finished stage allows too.
	rechecking bool
	dryRun     bool
	// entered is set once the run works in the store's project, and can take no stage of another.
	entered bool
}

// pick returns the stage with the number wanted, or for 0 the lowest that is ready and unclaimed.
func (p picker) pick(wanted int) (schemas.Stage, error) {
	if err := p.awaitsOperator(wanted); err != nil {
		return schemas.Stage{}, err
	}
	done := ledger.Done(p.history)
	candidates := ledger.Remaining(p.plan, done)
	if rejected, ok := lastRejection(p.history); ok && wanted == 0 {
		candidates = append(blamed(p.plan, rejected, done), candidates...)
	}
	if p.listed != nil {
		needed := withNeeded(p.plan, p.listed)
		if i := slices.IndexFunc(p.listed, func(n int) bool { return !slices.Contains(ledger.Remaining(p.plan, nil), n) }); i >= 0 {
			wanted = p.listed[i]
		} else if candidates = slices.DeleteFunc(candidates, func(n int) bool { return !slices.Contains(needed, n) }); len(candidates) == 0 {
			return schemas.Stage{}, fmt.Errorf("%s are finished: %w", ledger.Name(p.listed...), run.ErrAlreadyDone)
		}
	}
	if wanted != 0 {
		candidates = []int{wanted}
	}
	var reason error
	for _, number := range candidates {
		stage, ok := ledger.Find(p.plan, number)
		if !ok {
			return stage, fmt.Errorf("the plan has no stage %d; it has %s", number, ledger.Name(ledger.Remaining(p.plan, nil)...))
		}
		obstacle := p.obstacle(stage, done)
		if obstacle == nil {
			return stage, nil
		}
		reason = cmp.Or(reason, obstacle)
	}
	return schemas.Stage{}, cmp.Or(reason, fmt.Errorf("every stage is finished, and next is `okstra run %s --task %s`: %w", route.FinalVerification, p.task, run.ErrAlreadyDone))
}

// awaitsOperator holds up every stage while a finding on one is the operator's to decide,
// since any new run would let that question lapse. Closing that very stage is a decision too.
func (p picker) awaitsOperator(wanted int) error {
	for _, c := range p.history.Clarifications() {
		asker, _ := p.history.Asker(c.ID)
		record, _ := ledger.Records.Of(asker)
		if c.Blocking() && record.Verdict == gate.Undecided && (!p.closing || wanted != record.Stage) {
			return run.Refuse(schemas.AwaitingInput, "stage %d waits for your word on a finding: %s", record.Stage, run.AnswerCommand(p.task, c))
		}
	}
	return nil
}

func (p picker) obstacle(stage schemas.Stage, done map[int]ledger.Record) error {
	if p.entered && ledger.ProjectOf(p.history, stage.Number) != p.store.Project() {
		return run.Refuse(schemas.Blocked, "stage %d is in another project than the one that this run began in; start a new run", stage.Number)
	}
	holder, _ := lastClaim(p.history, stage.Number)
	if p.atWork(holder) {
		return run.Refuse(schemas.Blocked, "stage %d is claimed by run %s; follow it with `okstra watch %s`, or if its console has gone, `okstra resume %s`",
			stage.Number, holder.Ref, p.task, p.task)
	}
	if p.closing || p.rechecking {
		return nil
	}
	_, finished := done[stage.Number]
	if rejected, _ := lastRejection(p.history); finished && !slices.Contains(rejected.Stages, stage.Number) {
		return fmt.Errorf("stage %d is finished: %w", stage.Number, run.ErrAlreadyDone)
	}
	for _, number := range stage.DependsOn {
		if _, ok := done[number]; !ok {
			return run.Refuse(schemas.Blocked, "stage %d depends on stage %d, which is not finished: okstra run %s --task %s --stage %d",
				stage.Number, number, route.Implementation, p.task, number)
		}
	}
	return nil
}

// atWork reports whether a run has a lead, or a worker that has outlived it in a pane.
// So a claim lapses with the processes that made it, and needs no clearing up.
func (p picker) atWork(s run.State) bool {
	if s.Finished || s.Task == "" {
		return false
	}
	return s.Parked != nil || p.store.Live(s.Ref) || slices.ContainsFunc(s.Dispatches, func(d run.Dispatch) bool {
		job := dispatch.Job{Name: d.Name, Home: filepath.Join(p.store.Dir(s.Ref).Workers(), d.Name)}
		return d.Running() && !p.dryRun && dispatch.Probe(job) == dispatch.Running // a probe also tidies up
	})
}

// lastClaim returns the claim on a stage that holds, and its run.
func lastClaim(h run.History, number int) (holder run.State, last ledger.Claim) {
	for _, s := range h {
		if claim, ok := ledger.ClaimOf(s); ok && claim.Stage == number && claim.Attempt > last.Attempt {
			holder, last = s, claim
		}
	}
	return holder, last
}

// lastRejection returns a final verification that sent finished stages back, unless a stage has passed or a plan was made since.
func lastRejection(h run.History) (ledger.Verification, bool) {
	for _, s := range slices.Backward(h) {
		if record, _ := ledger.Records.Of(s); record.Done() || s.Plan() != nil {
			break
		}
		if v, ok := ledger.Verifications.Of(s); ok && v.ReleaseReady() {
			break
		} else if ok {
			v.Blocking = slices.Concat(v.Blocking, gate.Unvoted(s, s.Findings))
			return v, true
		}
	}
	return ledger.Verification{}, false
}

// blamed picks the stage in which to mend a rejection: the last that touched a file it cites,
// or whose own check or requirement failed, or else the last of all.
func blamed(plan schemas.Plan, v ledger.Verification, done map[int]ledger.Record) []int {
	numbers := slices.DeleteFunc(slices.Clone(v.Stages), func(n int) bool {
		_, planned := ledger.Find(plan, n)
		return !planned
	})
	for _, blocker := range v.Blocking {
		for _, number := range slices.Backward(numbers) {
			if slices.ContainsFunc(blocker.Evidence, func(c schemas.Citation) bool { return slices.Contains(done[number].Files, c.Path) }) {
				return []int{number}
			}
		}
	}
	for _, number := range slices.Backward(numbers) {
		if slices.ContainsFunc(v.Causes, func(failure gate.Failure) bool { return concerns(plan, number, failure) }) {
			return []int{number}
		}
	}
	return numbers[max(len(numbers)-1, 0):]
}

// concerns reports whether a verification's failure is of a check or a requirement of a stage.
func concerns(plan schemas.Plan, number int, failure gate.Failure) bool {
	return slices.Contains(failure.Stages, number) ||
		slices.ContainsFunc(plan.Requirements, func(r schemas.Coverage) bool { return r.Stage == number && r.ID == failure.Requirement })
}

// readStages reads --stage: one number, or 0 and a list as in 2,4. With neither, any stage will do.
func readStages(option string) (wanted int, listed []int, err error) {
	if !strings.Contains(option, ",") {
		wanted, err = ledger.Number(option)
		return wanted, nil, err
	}
	for _, word := range strings.FieldsFunc(option, func(r rune) bool { return r == ',' || r == ' ' }) {
		n, err := ledger.Number(word)
		if err != nil || n == 0 {
			return 0, nil, fmt.Errorf("the stages are %.40q; give their numbers, as in 2,4", option)
		}
		listed = append(listed, n)
	}
	if listed == nil {
		return 0, nil, fmt.Errorf("the stages are %.40q; give their numbers, as in 2,4", option)
	}
	return 0, listed, nil
}

// withNeeded returns the stages and all that they build on.
func withNeeded(plan schemas.Plan, numbers []int) []int {
	numbers = slices.Clone(numbers)
	for i := 0; i < len(numbers); i++ {
		stage, _ := ledger.Find(plan, numbers[i])
		for _, n := range stage.DependsOn {
			numbers = list.Add(numbers, n)
		}
	}
	return numbers
}

// chained reports whether --stage asks for one of the stages that remain.
func chained(option string, plan schemas.Plan, remaining []int) bool {
	_, listed, _ := readStages(option) // it was admitted
	return option == ledger.All || slices.ContainsFunc(withNeeded(plan, listed), func(n int) bool { return slices.Contains(remaining, n) })
}
