package implementation

import (
	"os"
	"slices"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/vote"
	"okstra/schemas"
)

// An assignment is the input of the executor, and most of it that of the verifiers.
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

// forVerifiers leaves out how the executor was to check its work. They are told what okstra ran.
func (job assignment) forVerifiers() assignment {
	job.Commands, job.TestSeams, job.Stage.Pre, job.Stage.Validation = []string{}, nil, []string{}, []string{}
	job.Stage.Steps = list.Map(job.Stage.Steps, func(step schemas.PlanStep) schemas.PlanStep {
		step.Command, step.Outcome = "", ""
		return step
	})
	return job
}

// A fix is the scope of a fix run.
type fix struct {
	// Head is the commit that was turned down.
	Head     string         `json:"head"`
	Failures []string       `json:"failures,omitempty"`
	Findings []gate.Blocker `json:"findings,omitempty"`
	// NotYours are the failures that are the operator's to settle.
	NotYours []string `json:"notYours,omitempty"`
	// Output has the end of what each command printed that did not pass.
	Output map[string]string `json:"output,omitempty"`
	// owed are the findings that were proved on this stage alone. The check of a verification's may need the other stages.
	owed []gate.Blocker
}

// after adds what the causes of its failures printed, and sets apart those that no executor can mend.
// If there is nothing else, the operator has started the run for just those.
func (f fix) after(causes []gate.Failure) *fix {
	f.Output = map[string]string{}
	hasOwn := len(f.Findings) > 0 || slices.ContainsFunc(causes, gate.Failure.Mendable)
	for _, cause := range causes {
		if hasOwn && !cause.Mendable() {
			f.NotYours = append(f.NotYours, cause.Text)
		} else if cause.Output != "" {
			f.Output[cause.Command] = cause.Output
		}
	}
	f.Failures = list.Where(f.Failures, func(failure string) bool { return !slices.Contains(f.NotYours, failure) })
	return &f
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
		if record.Verdict == gate.Fail || record.Verdict == gate.Blocked && slices.ContainsFunc(record.Causes, gate.Failure.Mendable) {
			findings := slices.Concat(record.Blocking, gate.Unvoted(s, s.Findings))
			return fix{Head: record.Head, Failures: record.Failures, Findings: findings, owed: record.Blocking}.after(record.Causes)
		}
		if !record.Done() {
			continue
		}
		if v, rejected := lastRejection(a.history); rejected {
			return fix{Head: record.Head, Failures: append(v.Failures, ledger.Lines(v.Conditions)...), Findings: v.Blocking}.after(v.Causes)
		}
		break
	}
	return nil
}

// designFor returns as much of a plan's design as concerns a stage.
func designFor(plan schemas.Plan, number int) *schemas.Design {
	if plan.Design == nil {
		return nil
	}
	d := *plan.Design
	d.Surfaces = slices.DeleteFunc(slices.Clone(d.Surfaces), func(row schemas.SurfaceRow) bool { return row.Stage != number })
	d.Inputs = slices.DeleteFunc(slices.Clone(d.Inputs), func(input schemas.PreparedInput) bool { return !slices.Contains(input.Stages, number) })
	d.Variations = slices.DeleteFunc(slices.Clone(d.Variations), func(v schemas.Variation) bool { return v.Stage != number })
	d.Seams = slices.DeleteFunc(slices.Clone(d.Seams), func(seam schemas.Seam) bool { return seam.Stage != number })
	return &d
}

// unsampled keeps a pass on made-up fixtures from being taken for proof of an outside shape.
func unsampled(d *schemas.Design) (warnings []string) {
	if d == nil {
		return nil
	}
	for _, input := range d.Inputs {
		if boundary.Outside(input.Kind) && input.Sample.Path == "" {
			warnings = append(warnings, say.F("%s (%s) has no real sample. %s", input.ID, input.Need, schemas.UncheckedShape))
		}
	}
	return warnings
}

func architectureRule(style config.Style) string {
	switch style {
	case config.Hexagonal:
		return "Hexagonal: a new or changed dependency of a service on a concrete adapter, and not on a port, blocks."
	case config.Layered:
		return "Layered: a new or changed dependency of a layer on one above it blocks."
	default:
		return ""
	}
}

// longestForeignDiff bounds what is shown of each stage of another project, in bytes.
const longestForeignDiff = 12 << 10

// An elsewhere is a stage that this one waits for, and whose code is not in its tree.
type elsewhere struct {
	Stage        int    `json:"stage"`
	ExitContract string `json:"exitContract,omitempty"`
	Diff         string `json:"diff,omitempty"`
}

func (a attempt) elsewhere() (stages []elsewhere) {
	for _, number := range a.stage.DependsOn {
		for _, s := range slices.Backward(a.history) {
			claim, _ := ledger.ClaimOf(s)
			if record, _ := ledger.Records.Of(s); record.Stage != number || !record.Done() {
				continue
			}
			if stage, _ := ledger.Find(claim.Plan, number); claim.Project != a.claim.Project {
				diff, _ := os.ReadFile(a.Store.Dir(s.Ref).Path(assess.DiffFile(""))) // a stage that was closed by hand has none
				stages = append(stages, elsewhere{number, stage.ExitContract, text.Head(string(diff), longestForeignDiff)})
			}
			break
		}
	}
	return stages
}
