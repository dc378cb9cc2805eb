package implementation

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"okstra/internal/code/boundary"
	"okstra/internal/code/source"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
	"okstra/schemas"
)

// A result is the record of the run's stage, with all that it was made from.
type result struct {
	ledger.Record
	claim    ledger.Claim
	change   change
	assessed assess.Assessment
	// flag is the one that the executor says the change is behind.
	flag string
}

// judge makes the stage's record of its assessment. No word of the report writer's goes into it.
func judge(s run.State) (r result, err error) {
	if r.claim, err = ledger.ClaimStep.Result(s); err != nil {
		return r, err
	}
	stage, _ := ledger.Find(r.claim.Plan, r.claim.Stage)
	if r.assessed, err = assess.Of(s, ""); err != nil {
		return r, err
	}
	if r.Verdict, r.Proof, r.Ran = r.assessed.Verdict, r.assessed.Proof, r.assessed.Ran; r.Verdict == gate.Closed {
		r.change, err = closedStep.Result(s)
		r.readClosing(s.Request.Options["reason"])
	} else {
		r.change, err = changeStep.Result(s)
		r.readBuilding(s, stage)
	}
	if stage.Exempt() {
		r.Warnings = append(r.Warnings, say.F("it has no failing test, being exempt as %s", stage.Exemption))
	}
	r.Project = r.claim.Project
	r.Warnings = append(r.Warnings, unsampled(designFor(r.claim.Plan, stage.Number))...)
	r.Stage, r.Title, r.Base, r.Head, r.Commits, r.Files = stage.Number, stage.Title, r.change.Base, r.change.Head, r.change.Commits, r.change.Files
	for _, requirement := range ledger.Owed(r.claim.Plan, stage.Number) {
		r.Trail = append(r.Trail, trace(requirement, stage, r.Record, r.assessed.Evidence.Checks))
	}
	return r, err
}

// readBuilding takes in a stage that an executor built, in this run or in the one that is checked again.
func (r *result) readBuilding(s run.State, stage schemas.Stage) {
	a, execution := r.assessed, executionOf(s)
	if r.NewNames, r.flag = execution.NewNames, execution.Flag; a.Kept != nil {
		r.NewNames, r.flag = a.Kept.NewNames, a.Kept.Flag
	}
	r.Branch, r.Causes, r.Failures, r.Blocking, r.Waived = r.claim.Branch, a.Failures, ledger.Lines(a.Failures), a.Holding, a.Waived
	r.Proven, r.Warnings = a.Verdict == gate.Pass && a.Proven, slices.Concat(a.Risks, a.Warnings, a.Advice, r.change.warnings())
	r.Rollback = rollbackOf(stage, r.change, r.flag, a.Evidence.Checks)
}

// warnings are what the lead saw in the change that a final verification should know.
func (c change) warnings() (warnings []string) {
	if len(c.Outside) > 0 {
		warnings = append(warnings, say.F("edits outside the plan: %s", text.Head(strings.Join(c.Outside, ", "), 400)))
	}
	for _, line := range c.Placeholders {
		warnings = append(warnings, say.F("a new placeholder in %s", line))
	}
	return warnings
}

// executionOf returns the executor's last answer.
func executionOf(s run.State) (last schemas.Execution) {
	for round := 1; ; round++ {
		answers := lead.Answers[schemas.Execution](s, executeKey(round))
		if len(answers) == 0 {
			return last
		}
		last = answers[0].Value
	}
}

func trace(requirement schemas.Coverage, stage schemas.Stage, r ledger.Record, ran gate.Checks) ledger.Trace {
	t := ledger.Trace{Requirement: requirement.ID, Statement: requirement.Statement, Step: ledger.Name(stage.Number), Test: ran.Tally(), Verdict: string(r.Verdict)}
	var step schemas.PlanStep
	if i := requirement.Step - 1; i >= 0 && i < len(stage.Steps) {
		step = stage.Steps[i]
		t.Step = say.F("%d.%d %s", stage.Number, requirement.Step, step.Label())
	}
	for _, commit := range r.Commits {
		if len(step.Files) == 0 || slices.ContainsFunc(commit.Files, func(file string) bool { return ledger.Covers(step.Files, file) }) {
			t.Commits = append(t.Commits, ledger.Short(commit.ID))
		}
	}
	if i := slices.IndexFunc(ran, func(c gate.Check) bool { return c.Kind != gate.Red && c.Command == step.Command }); i >= 0 {
		t.Test = say.F("%s: %s", step.Command, ran[i].Result)
	}
	return t
}

var featureFlag = text.Pattern(`(?i)\bfeature[- ](flag|toggle)|\bbehind (a|the)( \S+)? flag\b`)

// rollbackOf says how the stage could be undone. Flag is the executor's name for the one that the change is behind, if any.
func rollbackOf(stage schemas.Stage, c change, flag string, ran gate.Checks) ledger.Rollback {
	revert := fmt.Sprintf("git revert --no-edit %s..%s", ledger.Short(c.Base), ledger.Short(c.Head))
	advice := func(why string) ledger.Rollback {
		return ledger.Rollback{Status: ledger.RollbackAdvice, Why: why}
	}
	if flag = text.Line(flag); slices.Contains([]string{"none", "n/a", "no", "null", "-"}, strings.ToLower(flag)) {
		flag = ""
	}
	off := ran.With(gate.Passed).Where(func(check gate.Check) bool { return check.Kind != gate.Red && turnsOff(check.Command, flag) })
	switch {
	case len(c.Commits) == 0:
		return advice("no commit of the stage was found to revert")
	case !slices.ContainsFunc(c.Files, isShipped):
		return ledger.Rollback{Status: ledger.RollbackNotApplicable, Why: "only documents and tests changed"}
	case storesData(stage, c.Files):
		return advice("a revert does not undo what has happened to stored data; follow the plan's rollback")
	case len(off) > 0:
		return ledger.Rollback{Status: ledger.RollbackOK, Command: revert, Why: say.F("`%s` passed with %s off", off[0].Command, flag)}
	case flag != "" || slices.ContainsFunc(stage.Steps, func(step schemas.PlanStep) bool { return featureFlag().MatchString(step.Action) }):
		return advice("it is behind a flag, and no check is seen to have run with that off; try it before you rely on it")
	case c.HasMerge:
		return advice("its commits include a merge, which `git revert` needs to be told the side of")
	default:
		return ledger.Rollback{Status: ledger.RollbackOK, Command: revert}
	}
}

func isShipped(file string) bool {
	return source.RoleOf(file) != source.Test && !slices.Contains([]string{".md", ".rst", ".adoc"}, path.Ext(file))
}

// storesData puts the files that did change to the detector, beside the stage's own steps.
func storesData(stage schemas.Stage, files []string) bool {
	stage.Exemption, stage.Steps = schemas.ExemptNone, append(slices.Clone(stage.Steps), schemas.PlanStep{Files: files})
	return slices.ContainsFunc(boundary.Of(schemas.Plan{Stages: []schemas.Stage{stage}}), func(s boundary.Surface) bool { return s.Kind == schemas.SurfacePersistence })
}

// turnsOff reports whether command spells out that flag is off, as in NEW_CART=0, --new-cart=false or --no-new-cart.
func turnsOff(command, flag string) bool {
	name := regexp.QuoteMeta(strings.TrimLeft(flag, "-"))
	found, _ := regexp.MatchString(`(?i)(^|\W)(`+name+`[= ]["']?(0|false|off|no)|(no|disable)-`+name+`)($|[^\w-])`, command)
	return found && name != ""
}
