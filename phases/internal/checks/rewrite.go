package checks

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/run"
	"okstra/internal/shell"
	"okstra/phases/internal/gate"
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

// Vet refuses a check that rewrites files, since it would pass by changing what it checks.
func Vet(checks gate.Checks, task string) error {
	for _, c := range checks {
		switch flag := Rewrites(c.Command); {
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
