package implementation

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"okstra/dispatch"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases"
	"okstra/phases/internal/route"
	"okstra/phases/internal/stages"
	"okstra/schemas"
)

// A board says which of a plan's stages a new run can take.
type board struct {
	store   *store.Store
	task    string
	history phases.History
	plan    schemas.Plan
	// closing is set when the stage is to be closed by hand, which needs nothing but that nobody is at work on it.
	closing bool
	dryRun  bool
}

// pick returns the stage with the number wanted, or for 0 the lowest that is ready and unclaimed.
func (b board) pick(wanted int) (schemas.Stage, error) {
	if err := b.awaitsOperator(wanted); err != nil {
		return schemas.Stage{}, err
	}
	done := stages.Done(b.history)
	candidates := stages.Remaining(b.plan, done)
	if rejected, ok := lastRejection(b.history); ok && wanted == 0 {
		candidates = append(blamed(b.plan, rejected, done), candidates...)
	}
	if wanted != 0 {
		candidates = []int{wanted}
	}
	var reason error
	for _, number := range candidates {
		stage, ok := stages.Find(b.plan, number)
		if !ok {
			return stage, fmt.Errorf("the plan has no stage %d; it has %s", number, stages.Name(stages.Remaining(b.plan, nil)...))
		}
		obstacle := b.obstacle(stage, done)
		if obstacle == nil {
			return stage, nil
		}
		reason = cmp.Or(reason, obstacle)
	}
	return schemas.Stage{}, cmp.Or(reason, fmt.Errorf("every stage is finished, and next is `okstra run %s --task %s`: %w", route.FinalVerification, b.task, run.ErrAlreadyDone))
}

// awaitsOperator holds up every stage while a finding on one is the operator's to decide,
// since any new run would let that question lapse. Closing that very stage is a decision too.
func (b board) awaitsOperator(wanted int) error {
	for _, c := range b.history.Clarifications() {
		asker, _ := b.history.Asker(c.ID)
		record, _ := stages.RecordOf(asker)
		if c.Blocking() && record.Verdict == stages.Undecided && (!b.closing || wanted != record.Stage) {
			return run.Refuse(schemas.AwaitingInput, "stage %d waits for your word on a finding: %s", record.Stage, run.AnswerCommand(b.task, c))
		}
	}
	return nil
}

func (b board) obstacle(stage schemas.Stage, done map[int]stages.Record) error {
	holder, _ := lastClaim(b.history, stage.Number)
	if b.atWork(holder) {
		return run.Refuse(schemas.Blocked, "stage %d is claimed by run %s; follow it with `okstra watch %s`, or if its console has gone, `okstra resume %s`",
			stage.Number, holder.Ref, b.task, b.task)
	}
	if b.closing {
		return nil
	}
	_, finished := done[stage.Number]
	if rejected, _ := lastRejection(b.history); finished && !slices.Contains(rejected.Stages, stage.Number) {
		return fmt.Errorf("stage %d is finished: %w", stage.Number, run.ErrAlreadyDone)
	}
	for _, number := range stage.DependsOn {
		if _, ok := done[number]; !ok {
			return run.Refuse(schemas.Blocked, "stage %d depends on stage %d, which is not finished: okstra run %s --task %s --stage %d",
				stage.Number, number, route.Implementation, b.task, number)
		}
	}
	return nil
}

// atWork reports whether a run has a lead, or a worker that has outlived it in a pane.
// So a claim lapses with the processes that made it, and needs no clearing up.
func (b board) atWork(s run.State) bool {
	if s.Finished || s.Task == "" {
		return false
	}
	return b.store.Live(s.Ref) || slices.ContainsFunc(s.Dispatches, func(d run.Dispatch) bool {
		job := dispatch.Job{Name: d.Name, Home: filepath.Join(b.store.Dir(s.Ref).Workers(), d.Name)}
		return d.Running() && !b.dryRun && dispatch.Probe(job) == dispatch.Running // a probe also tidies up
	})
}

// lastClaim returns the claim on a stage that holds, and its run.
func lastClaim(h phases.History, number int) (holder run.State, last stages.Claim) {
	for _, s := range h {
		if claim, ok := stages.ClaimOf(s); ok && claim.Stage == number && claim.Attempt > last.Attempt {
			holder, last = s, claim
		}
	}
	return holder, last
}

// lastRejection returns a final verification that sent finished stages back, unless a stage has passed or a plan was made since.
func lastRejection(h phases.History) (stages.Verification, bool) {
	for _, s := range slices.Backward(h) {
		if record, _ := stages.RecordOf(s); record.Done() || s.Plan() != nil {
			break
		}
		if v, ok := stages.VerificationOf(s); ok && v.ReleaseReady() {
			break
		} else if ok {
			return v, true
		}
	}
	return stages.Verification{}, false
}

// blamed picks the stage in which to mend a rejection: the last that touched a file it cites,
// or whose own check or requirement failed, or else the last of all.
func blamed(plan schemas.Plan, v stages.Verification, done map[int]stages.Record) []int {
	numbers := slices.DeleteFunc(slices.Clone(v.Stages), func(n int) bool {
		_, planned := stages.Find(plan, n)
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
		if slices.ContainsFunc(v.Failures, func(failure string) bool { return concerns(plan, number, failure) }) {
			return []int{number}
		}
	}
	return numbers[max(len(numbers)-1, 0):]
}

// concerns reports whether a verification's failure names a command or a requirement of a stage.
func concerns(plan schemas.Plan, number int, failure string) bool {
	stage, _ := stages.Find(plan, number)
	return slices.ContainsFunc(stages.ChecksOf(stage), func(c stages.Check) bool { return strings.Contains(failure, "`"+c.Command+"`") }) ||
		slices.ContainsFunc(plan.Requirements, func(r schemas.Coverage) bool { return r.Stage == number && strings.HasPrefix(failure, r.ID+" ") })
}
