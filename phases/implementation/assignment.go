package implementation

import (
	"slices"

	"okstra/phases/internal/blockers"
	"okstra/phases/internal/checks"
	"okstra/phases/internal/gate"
	"okstra/phases/internal/shipping"
	"okstra/schemas"
)

// An assignment is the input of the executor and of the verifiers.
type assignment struct {
	Stage        schemas.Stage      `json:"stage"`
	Direction    string             `json:"direction"`
	Files        []schemas.PlanFile `json:"files"`
	Requirements []schemas.Coverage `json:"requirements"`
	Commands     []string           `json:"commands"`
	Earlier      []shipping.Record  `json:"earlierStages,omitempty"`
	Fix          *fix               `json:"fix,omitempty"`
}

// A fix is the scope of a fix run.
type fix struct {
	// Head is the commit that was turned down.
	Head     string             `json:"head"`
	Failures []string           `json:"failures,omitempty"`
	Findings []blockers.Blocker `json:"findings,omitempty"`
	// Output has the end of what each command printed that did not pass.
	Output map[string]string `json:"output,omitempty"`
}

func outputOf(causes []gate.Failure) map[string]string {
	output := map[string]string{}
	for _, cause := range causes {
		if cause.Output != "" {
			output[cause.Command] = cause.Output
		}
	}
	return output
}

func (a attempt) assignment() assignment {
	plan, done := a.claim.Plan, shipping.Done(a.history)
	own := plannedPaths(schemas.Plan{}, a.stage)
	job := assignment{
		Stage: a.stage, Direction: plan.Direction, Fix: a.fix(),
		Files:        slices.DeleteFunc(slices.Clone(plan.Files), func(f schemas.PlanFile) bool { return !shipping.Covers(own, f.Path) }),
		Requirements: slices.DeleteFunc(slices.Clone(plan.Requirements), func(r schemas.Coverage) bool { return r.Stage != a.stage.Number }),
	}
	for _, check := range checks.ForStage(a.stage).AtHead(a.Config) {
		if command := a.Redact(check.Command); !slices.Contains(job.Commands, command) {
			job.Commands = append(job.Commands, command)
		}
	}
	for _, number := range a.stage.DependsOn {
		carry := done[number]
		carry.Trail, carry.Ran, carry.Waived, carry.Warnings = nil, "", nil, nil
		job.Earlier = append(job.Earlier, carry)
	}
	return job
}

func (a attempt) fix() *fix {
	for _, s := range slices.Backward(a.earlier()) {
		record, _ := shipping.Records.Of(s)
		if record.Verdict == gate.Fail {
			return &fix{Head: record.Head, Failures: record.Failures, Findings: record.Blocking, Output: outputOf(record.Causes)}
		}
		if !record.Done() {
			continue
		}
		if v, rejected := lastRejection(a.history); rejected {
			return &fix{Head: record.Head, Failures: append(v.Failures, shipping.Lines(v.Conditions)...), Findings: v.Blocking, Output: outputOf(v.Causes)}
		}
		break
	}
	return nil
}
