package proof

import (
	"strings"
	"testing"

	"okstra/internal/testkit/plantest"
	"okstra/phases/internal/assess/gate"
)

func TestINSTAUpdateOtherThanNoIsRefused(t *testing.T) {
	for command, refused := range map[string]bool{
		"INSTA_UPDATE=always cargo test":              true,
		"export INSTA_UPDATE=new; cargo test":         true,
		"env CI=1 INSTA_UPDATE=1 cargo test":          true,
		`bash -c 'INSTA_UPDATE="unseen" cargo test'`:  true,
		"INSTA_UPDATE=$MODE cargo test":               true,
		"INSTA_UPDATE=no cargo test":                  false,
		"INSTA_UPDATE='no' cargo test":                false,
		"grep -q INSTA_UPDATE=always CONTRIBUTING.md": false,
	} {
		if err := Vet(gate.Checks{{Kind: gate.QA, Command: command}}, "shop/tax"); (err != nil) != refused {
			t.Errorf("%s: %v", command, err)
		}
	}
}

func TestCargoUpdateAndNpmInstallGetAWarningAndNpmCiNone(t *testing.T) {
	for command, warned := range map[string]bool{
		"npm install && npm test": true, "npm --prefix web i": true, "cargo +nightly update && cargo test": true,
		"npm ci && npm test": false, "cargo test update": false, "echo npm install": false,
	} {
		if got := caution(command); (got != "") != warned || refusal(command) != "" {
			t.Errorf("%s: %q", command, got)
		}
	}
}

func TestAPlanThatUpdatesSnapshotsIsWarnedOfAndCostsNoRepair(t *testing.T) {
	plan := plantest.Plan(1)
	if got := Cautions(plan); got != nil {
		t.Errorf("an ordinary plan has %q", got)
	}
	plan.Validation, plan.Stages[0].Validation = []string{"INSTA_UPDATE=always cargo test"}, []string{"npm install"}
	if got := Cautions(plan); len(got) != 2 || !strings.Contains(got[0], "INSTA_UPDATE=always") || Rewrites(plan.Validation[0]) != "" {
		t.Errorf("the warnings are %q", got)
	}
}

func TestARecordOfAKnownFailureNeedsACommandAndACause(t *testing.T) {
	for content, whole := range map[string]bool{
		"- command: make test\n  flaky: TestRetry\n": true, "- {command: make test, environment: no network}": true, "# none\n": true,
		"- command: make test\n": false, "- flaky: TestRetry\n": false, "make test": false, "- {command: make test, flaky: false}": false,
	} {
		if _, err := parseKnown(strings.NewReader(content)); (err == nil) != whole {
			t.Errorf("%q: %v", content, err)
		}
	}
}
