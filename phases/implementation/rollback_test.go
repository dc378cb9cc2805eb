package implementation

import (
	"strings"
	"testing"

	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

func TestRollbackIsOKNotApplicableOrAdvice(t *testing.T) {
	for name, c := range map[string]struct {
		file, action, flag, passed string
		merge, noCommit            bool
		want                       string
	}{
		"plain code has its revert command":    {file: "cart.go", flag: "None", want: "ok: `git revert --no-edit base..head`"},
		"and needs a commit that resolves":     {file: "cart.go", noCommit: true, want: "advice: no commit"},
		"a merge needs a person":               {file: "cart.go", merge: true, want: "advice: its commits include a merge"},
		"documents have nothing to undo":       {file: "docs/cart.md", want: "not-applicable"},
		"a migration needs a person":           {file: "db/migrations/002.sql", want: "advice: a revert does not undo"},
		"a flag is ok if a check had it off":   {file: "cart.go", flag: "NEW_CART", passed: "NEW_CART=0 go test", want: "ok"},
		"also as an option":                    {file: "cart.go", flag: "--new-cart", passed: "./check --no-new-cart", want: "ok"},
		"and is not if it was only ever on":    {file: "cart.go", flag: "NEW_CART", passed: "NEW_CART=1 OLD_NEW_CART=0 go test", want: "advice: it is behind a flag"},
		"nor if only the plan tells of a flag": {file: "cart.go", action: "GREEN: put it behind a flag", passed: "X=0 go test", want: "advice: it is behind a flag"},
	} {
		made := change{Base: "base", Head: "head", Files: []string{c.file, "cart_test.go"}, HasMerge: c.merge}
		if !c.noCommit {
			made.Commits = []ledger.Commit{{ID: "head"}}
		}
		ran := gate.Checks{{Command: c.passed, Result: gate.Passed}, {Command: "NEW_CART=off false", Result: gate.Failed}}
		if got := rollbackOf(schemas.Stage{Steps: []schemas.PlanStep{{Action: c.action}}}, made, c.flag, ran); !strings.HasPrefix(got.String(), c.want) {
			t.Errorf("%s: %s", name, got)
		}
	}
}
