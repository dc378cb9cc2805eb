package implementation

import (
	"fmt"
	"slices"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// A result is the record of the run's stage, with all that it was made from.
type result struct {
	ledger.Record
	claim     ledger.Claim
	change    change
	evidence  gate.Evidence
	judgement gate.Judgement
	// flag is the one that the executor says the change is behind.
	flag string
	// recheck is set for a run that took its review from an earlier one.
	recheck *ledger.Recheck
}

// judge puts the run's evidence before the gate. No word of the report writer's goes into it.
func judge(s run.State) (r result, err error) {
	if r.claim, err = ledger.ClaimStep.Result(s); err != nil {
		return r, err
	}
	stage, _ := ledger.Find(r.claim.Plan, r.claim.Stage)
	if closedStep.Taken(s) {
		err = r.readClosing(s)
	} else {
		err = r.weigh(s)
		r.Rollback = rollbackOf(stage, r.change, r.flag, r.evidence.Checks)
	}
	if stage.Exempt() {
		r.Warnings = append(r.Warnings, fmt.Sprintf("it has no failing test, being exempt as %s", stage.Exemption))
	}
	r.Project = r.claim.Project
	r.Warnings = append(r.Warnings, unsampled(designFor(r.claim.Plan, stage.Number))...)
	r.Stage, r.Title, r.Base, r.Head, r.Commits, r.Files = stage.Number, stage.Title, r.change.Base, r.change.Head, r.change.Commits, r.change.Files
	for _, requirement := range ledger.Owed(r.claim.Plan, stage.Number) {
		r.Trail = append(r.Trail, trace(requirement, stage, r.Record, r.evidence.Checks))
	}
	return r, err
}

func (r *result) weigh(s run.State) (err error) {
	if r.change, err = changeStep.Result(s); err != nil {
		return err
	}
	if r.evidence, err = proof.Evidence(s, ""); err != nil {
		return err
	}
	if r.recheck, err = ledger.RecheckStep.Optional(s); err != nil {
		return err
	}
	execution := executionOf(s)
	r.evidence.Claims, r.NewNames, r.flag, r.Branch = execution.Checks, execution.NewNames, execution.Flag, r.claim.Branch
	switch {
	case r.recheck != nil:
		r.evidence.Review, r.NewNames, r.flag = r.recheck.ReviewIn(s), r.recheck.NewNames, r.recheck.Flag
	case unreviewed(s):
	case ledger.IsWorkflow1(s):
		r.evidence.Review, r.evidence.Asked.Files = gate.ReviewOf(s), r.change.Files
	default:
		r.evidence.Review = gate.ReviewOf(s, failingVerifiers(s)...)
	}
	j := gate.Judge(r.evidence)
	r.judgement, r.Verdict, r.Causes, r.Failures, r.Blocking = j, j.Verdict, j.Failures, ledger.Lines(j.Failures), j.Holding
	r.Proven = j.Verdict == gate.Pass && !r.evidence.Asked.Workflow1
	r.Ran, r.Waived, r.Warnings = j.Ran, j.Waived, slices.Concat(j.Risks, j.Warnings, j.Advice, r.change.warnings())
	return nil
}

func failingVerifiers(s run.State) (workers []string) {
	for _, review := range lead.Answers[schemas.StageReview](s, lead.AnalyseKey) {
		if review.Value.Verdict == schemas.Fail {
			workers = append(workers, review.Worker.ID)
		}
	}
	return workers
}

// warnings are what the lead saw in the change that a final verification should know.
func (c change) warnings() (warnings []string) {
	if len(c.Outside) > 0 {
		warnings = append(warnings, "edits outside the plan: "+text.Head(strings.Join(c.Outside, ", "), 400))
	}
	for _, line := range c.Placeholders {
		warnings = append(warnings, "a new placeholder in "+line)
	}
	return warnings
}

func executionOf(s run.State) schemas.Execution {
	if answers := lead.Answers[schemas.Execution](s, executeKey); len(answers) > 0 {
		return answers[0].Value
	}
	return schemas.Execution{}
}

func trace(requirement schemas.Coverage, stage schemas.Stage, r ledger.Record, ran gate.Checks) ledger.Trace {
	t := ledger.Trace{Requirement: requirement.ID, Statement: requirement.Statement, Step: ledger.Name(stage.Number), Test: ran.Tally(), Verdict: string(r.Verdict)}
	var step schemas.PlanStep
	if i := requirement.Step - 1; i >= 0 && i < len(stage.Steps) {
		step = stage.Steps[i]
		t.Step = fmt.Sprintf("%d.%d %s", stage.Number, requirement.Step, step.Action)
	}
	for _, commit := range r.Commits {
		if len(step.Files) == 0 || slices.ContainsFunc(commit.Files, func(file string) bool { return ledger.Covers(step.Files, file) }) {
			t.Commits = append(t.Commits, ledger.Short(commit.ID))
		}
	}
	if i := slices.IndexFunc(ran, func(c gate.Check) bool { return c.Kind != gate.Red && c.Command == step.Command }); i >= 0 {
		t.Test = fmt.Sprintf("%s: %s", step.Command, ran[i].Result)
	}
	return t
}
