package proof

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/code/shell"
	"okstra/internal/config"
	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// rewritingFlags make any program change the files that it is meant to check.
var rewritingFlags = []string{
	"--fix", "--fix-only", "--write", "--in-place", "--autocorrect", "--autocorrect-all", "--auto-correct", "--bless",
	"--update-snapshot", "--update-snapshots", "--updateSnapshot", "--snapshot-update", "-update",
}

// rewritingShortFlags do so only for some programs.
var rewritingShortFlags = map[string][]string{
	"gofmt": {"-w"}, "gofumpt": {"-w"}, "goimports": {"-w"}, "shfmt": {"-w"}, "prettier": {"-w"},
	"jest": {"-u"}, "vitest": {"-u", "--update"}, "playwright": {"-u"}, "npm": {"-u"}, "yarn": {"-u"}, "pnpm": {"-u"},
	"rubocop": {"-a", "-A"}, "sed": {"-i"}, "clang-format": {"-i"},
}

// Rewrites returns the flag with which command rewrites files, or "".
func Rewrites(command string) string {
	for _, words := range shell.Calls(command) {
		var short []string
		for _, word := range words {
			flag, value, _ := strings.Cut(word, "=")
			if value != "false" && (slices.Contains(rewritingFlags, flag) || slices.Contains(short, flag)) {
				return flag
			}
			short = append(short, rewritingShortFlags[word]...)
		}
	}
	return ""
}

// refusal returns the flag or the setting for which command is no check, or "".
func refusal(command string) string {
	for _, value := range shell.Values(command, "INSTA_UPDATE") {
		if value != "no" {
			return "INSTA_UPDATE=" + value
		}
	}
	return Rewrites(command)
}

// caution warns of a command that may check other versions than those which are locked, or returns "".
func caution(command string) string {
	for _, words := range shell.Calls(command) {
		switch program, verb := shell.Verb(words); {
		case program == "npm" && slices.Contains([]string{"install", "i", "update"}, verb):
			return say.F("`%s` may change the locked versions before it checks; use npm ci", command)
		case program == "cargo" && verb == "update":
			return say.F("`%s` changes the locked versions before it checks; leave cargo update out", command)
		}
	}
	return ""
}

// Cautions lists what is amiss with a plan's checks and costs its writer no repair, for the operator to see before approval.
func Cautions(plan schemas.Plan) (warnings []string) {
	all := OfTask(plan)
	for _, stage := range plan.Stages {
		all = append(all, ForStage(stage).Commands(config.Config{})...)
	}
	for _, c := range all.Distinct() {
		if why := refusal(c.Command); why != "" {
			warnings = append(warnings, say.F("The check `%s` rewrites files (%s), so okstra will refuse to run it. Change it with `okstra approve --edit`.", c.Command, why))
		}
		if words := caution(c.Command); words != "" {
			warnings = append(warnings, say.F("The check %s.", words))
		}
	}
	return warnings
}

// Vet refuses a check that rewrites files, since it would pass by changing what it checks.
func Vet(checks gate.Checks, task string) error {
	for _, c := range checks {
		switch flag := refusal(c.Command); {
		case flag == "":
		case c.Kind == gate.QA:
			return fmt.Errorf("the qa command `%s` rewrites files (%s), so it proves nothing; put its checking form in the config", c.Command, flag)
		default:
			return run.Refuse(schemas.Blocked, "the plan's command `%s` rewrites files (%s), so it proves nothing; plan again: okstra run %s --task %s",
				c.Command, flag, route.Planning, task)
		}
	}
	return nil
}
