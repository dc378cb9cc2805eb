package gate

import (
	"testing"

	"okstra/schemas"
)

func TestDiscrepancies(t *testing.T) {
	checks := Checks{
		{Kind: Red, Command: "go test", Result: Failed},
		{Kind: Green, Command: "go test", Result: Passed},
		{Kind: Validation, Command: "go test", Result: Passed},
		{Kind: QA, Command: "lint", Result: Failed},
		{Kind: QA, Command: "slow", Result: Inconclusive},
		{Kind: Conformance, Command: "db", Result: Failed, Advisory: true},
	}
	says := func(command string, result schemas.PassFail) schemas.ClaimedCheck {
		return schemas.ClaimedCheck{Command: command, Result: result}
	}
	for name, c := range map[string]struct {
		claims []schemas.ClaimedCheck
		want   int
	}{
		"no claim":             {nil, 0},
		"red and then green":   {[]schemas.ClaimedCheck{says("go test", schemas.Fail), says("go test", schemas.Pass)}, 0},
		"a false pass":         {[]schemas.ClaimedCheck{says("lint", schemas.Pass)}, 1},
		"a false failure":      {[]schemas.ClaimedCheck{says("go test", schemas.Fail)}, 1},
		"what decides nothing": {[]schemas.ClaimedCheck{says("slow", schemas.Pass), says("db", schemas.Pass), says("other", schemas.Pass)}, 0},
	} {
		if got := Discrepancies(c.claims, checks); len(got) != c.want {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAFlakyTestExcusesOnlyAFailureThatNamesIt(t *testing.T) {
	for output, excused := range map[string]bool{"--- FAIL: TestRetry": true, "--- FAIL: TestSum": false} {
		if got := (Known{Command: "test", Flaky: "TestRetry"}).excuse(Check{Command: "test", Result: Failed, Output: output}); (got != "") != excused {
			t.Errorf("%q is excused by %q", output, got)
		}
	}
}
