package implementation

import (
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/phases"
	"okstra/phases/internal/blockers"
	"okstra/phases/internal/checks"
	"okstra/phases/internal/gate"
	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

// A result is the record of the run's stage, with all that it was made from.
type result struct {
	shipping.Record
	claim     shipping.Claim
	change    change
	evidence  gate.Evidence
	judgement gate.Judgement
}

// judge puts the run's evidence before the gate. No word of the report writer's goes into it.
func judge(s run.State) (r result, err error) {
	if r.claim, err = shipping.ClaimStep.Result(s); err != nil {
		return r, err
	}
	stage, _ := shipping.Find(r.claim.Plan, r.claim.Stage)
	if closedStep.Taken(s) {
		r.Verdict = gate.Closed
		r.change, err = closedStep.Result(s)
	} else {
		err = r.weigh(s)
	}
	r.Stage, r.Title, r.Base, r.Head, r.Commits, r.Files = stage.Number, stage.Title, r.change.Base, r.change.Head, r.change.Commits, r.change.Files
	for _, requirement := range r.claim.Plan.Requirements {
		if requirement.Stage == stage.Number {
			r.Trail = append(r.Trail, trace(requirement, stage, r.Record, r.evidence.Checks))
		}
	}
	return r, err
}

func (r *result) weigh(s run.State) (err error) {
	if r.change, err = changeStep.Result(s); err != nil {
		return err
	}
	if r.evidence, err = checks.Evidence(s, ""); err != nil {
		return err
	}
	execution := executionOf(s)
	r.evidence.Claims = execution.Checks
	if shipping.IsWorkflow1(s) {
		r.evidence.Asked.Files = r.change.Files
	}
	if !unreviewed(s) {
		holding, undecided := blockers.Weigh(s)
		r.evidence.Review = &gate.Review{Holding: holding, Undecided: undecided}
	}
	j := gate.Judge(r.evidence)
	r.judgement, r.Branch, r.NewNames = j, r.claim.Branch, execution.NewNames
	r.Verdict, r.Causes, r.Failures, r.Blocking = j.Verdict, j.Failures, shipping.Lines(j.Failures), j.Holding
	return nil
}

func executionOf(s run.State) schemas.Execution {
	if answers := phases.Answers[schemas.Execution](s, executeKey); len(answers) > 0 {
		return answers[0].Value
	}
	return schemas.Execution{}
}

func trace(requirement schemas.Coverage, stage schemas.Stage, r shipping.Record, ran gate.Checks) shipping.Trace {
	t := shipping.Trace{Requirement: requirement.ID, Statement: requirement.Statement, Step: shipping.Name(stage.Number), Test: ran.Tally(), Verdict: string(r.Verdict)}
	var step schemas.PlanStep
	if i := requirement.Step - 1; i >= 0 && i < len(stage.Steps) {
		step = stage.Steps[i]
		t.Step = fmt.Sprintf("%d.%d %s", stage.Number, requirement.Step, step.Action)
	}
	for _, commit := range r.Commits {
		if len(step.Files) == 0 || slices.ContainsFunc(commit.Files, func(file string) bool { return covers(step.Files, file) }) {
			t.Commits = append(t.Commits, shipping.Short(commit.ID))
		}
	}
	if i := slices.IndexFunc(ran, func(c gate.Check) bool { return c.Kind != gate.Red && c.Command == step.Command }); i >= 0 {
		t.Test = fmt.Sprintf("%s: %s", step.Command, ran[i].Result)
	}
	return t
}
