package gate

import (
	"strings"
	"testing"

	"okstra/internal/toolchain/testoutput"
)

func TestARepairGetsTheFailingTestsWords(t *testing.T) {
	c := Check{Kind: QA, Command: "test", Result: Failed, Output: "the end of a log", Failing: []testoutput.Test{
		{ID: testoutput.ID{Suite: "cart", Name: "sum"}, Said: strings.Repeat("long ", 5000)}, {ID: testoutput.ID{Suite: "cart", Name: "mean"}, Said: "got 8"},
	}}
	if f := c.Failure(); !strings.HasSuffix(f.Text, ": cart sum, cart mean") || !strings.HasSuffix(f.Output, "cart mean\ngot 8") {
		t.Errorf("%s\n%s", f.Text, f.Output)
	}
}

func TestWhatIsLeftToTheOperatorWithNoRepair(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Evidence)
		want   bool
	}{
		"a pass":                           {all(), false},
		"tests removed with their subject": {old(Orphaned, "sum", "mean"), true},
		"and a loosened one":               {all(old(Orphaned, "sum"), old(Silenced, "mean")), false},
		"the base's own failure":           {failsOnBase, true},
		"with a new complaint":             {all(failsOnBase, func(e *Evidence) { e.Checks[linter].Complained = "a1" }), false},
	} {
		e := honest()
		c.change(&e)
		if j := Judge(e); j.Unmendable() != c.want || len(j.Failures) > 1 {
			t.Errorf("%s: unmendable is %v, for %v", name, j.Unmendable(), j.Failures)
		}
	}
}
