package implementation

import (
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/vote"
	"okstra/schemas"
)

// An assignment is the input of the executor and of the verifiers.
type assignment struct {
	Stage           schemas.Stage         `json:"stage"`
	Direction       string                `json:"direction"`
	Files           []schemas.PlanFile    `json:"files"`
	Requirements    []schemas.Coverage    `json:"requirements"`
	Commands        []string              `json:"commands"`
	TestSeams       []string              `json:"testSeams,omitempty"`
	VariationPoints []string              `json:"variationPoints,omitempty"`
	DesignInputs    []schemas.DesignInput `json:"designInputs,omitempty"`
	Design          *schemas.Design       `json:"design,omitempty"`
	// Architecture is the rule of the config's architecture.style.
	Architecture string   `json:"architecture,omitempty"`
	Risks        []string `json:"risks,omitempty"`
	Rollback     []string `json:"rollback,omitempty"`
	// Objections are the planners', and still stand. AcceptedRisks are those that the operator has let through.
	Objections    []string `json:"objections,omitempty"`
	AcceptedRisks []string `json:"acceptedRisks,omitempty"`
	// Replanned says that the branch has work for an earlier version of the stage.
	Replanned bool            `json:"replanned,omitempty"`
	Earlier   []ledger.Record `json:"earlierStages,omitempty"`
	Elsewhere []elsewhere     `json:"stagesInOtherProjects,omitempty"`
	Fix       *fix            `json:"fix,omitempty"`
}

// A fix is the scope of a fix run.
type fix struct {
	// Head is the commit that was turned down.
	Head     string         `json:"head"`
	Failures []string       `json:"failures,omitempty"`
	Findings []gate.Blocker `json:"findings,omitempty"`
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

// assignmentFor returns what a plan itself says of a stage.
func assignmentFor(plan schemas.Plan, stage schemas.Stage) assignment {
	own := plannedPaths(schemas.Plan{}, stage)
	return assignment{
		Stage: stage, Direction: plan.Direction,
		TestSeams: plan.TestSeams, VariationPoints: plan.VariationPoints, DesignInputs: plan.DesignInputs, Risks: plan.Risks, Rollback: plan.Rollback,
		Files:        slices.DeleteFunc(slices.Clone(plan.Files), func(f schemas.PlanFile) bool { return !ledger.Covers(own, f.Path) }),
		Requirements: ledger.Owed(plan, stage.Number), Design: designFor(plan, stage.Number),
	}
}

// dissent returns the objections that bear on the stage, and every one that the operator has accepted as a risk.
func (a attempt) dissent() (objections, accepted []string) {
	planned, _ := a.history.Plan()
	if planned.Plan() == nil || planned.Plan().Digest != a.claim.PlanDigest {
		return nil, nil
	}
	for _, item := range planned.Plan().Items {
		switch objected := run.Objected(item); {
		case objected == "":
		case vote.Fails(item) && slices.ContainsFunc(planned.Clarifications, func(c schemas.Clarification) bool { return lets(c, item) }):
			accepted = append(accepted, objected)
		case item.Stage == 0 || item.Stage == a.stage.Number:
			objections = append(objections, objected)
		}
	}
	return objections, accepted
}

// lets reports whether c accepts the objection to item. It goes by the item's words, since an edit may have changed its id.
func lets(c schemas.Clarification, item schemas.PlanItem) bool {
	return strings.HasPrefix(c.Detail, item.Text+"\n\n") && (c.Disposition == schemas.AsAcceptRisk || len(c.Picked) > 0)
}

func (a attempt) assignment() assignment {
	job, done := assignmentFor(a.claim.Plan, a.stage), ledger.Done(a.history)
	job.Fix, job.Replanned = a.fix(), a.replanned()
	job.Architecture = architectureRule(a.Config.Architecture.Style)
	job.Objections, job.AcceptedRisks = a.dissent()
	job.Elsewhere = a.elsewhere()
	for _, check := range proof.ForStage(a.stage).AtHead(a.Config) {
		if command := a.Redact(check.Command); !slices.Contains(job.Commands, command) {
			job.Commands = append(job.Commands, command)
		}
	}
	for _, number := range a.stage.DependsOn {
		carry := done[number]
		carry.Trail, carry.Ran, carry.Waived, carry.Warnings, carry.Rollback = nil, "", nil, nil, ledger.Rollback{}
		job.Earlier = append(job.Earlier, carry)
	}
	return job
}

func (a attempt) fix() *fix {
	for _, s := range slices.Backward(a.earlier()) {
		record, _ := ledger.Records.Of(s)
		if record.Verdict == gate.Fail {
			return &fix{Head: record.Head, Failures: record.Failures, Findings: record.Blocking, Output: outputOf(record.Causes)}
		}
		if !record.Done() {
			continue
		}
		if v, rejected := lastRejection(a.history); rejected {
			return &fix{Head: record.Head, Failures: append(v.Failures, ledger.Lines(v.Conditions)...), Findings: v.Blocking, Output: outputOf(v.Causes)}
		}
		break
	}
	return nil
}
