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
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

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
