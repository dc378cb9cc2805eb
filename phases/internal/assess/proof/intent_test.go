package proof

import (
	"testing"

	"okstra/internal/toolchain/testoutput"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

func TestOnlyAPlanThatSaysSoRetiresATest(t *testing.T) {
	for retired, want := range map[schemas.Retirement]bool{
		{File: "cart_test.go", Test: "TestMean"}:       true,
		{File: "./cart_test.go"}:                       true,
		{Test: "TestMean"}:                             true,
		{File: "cart_test.go", Test: "TestMeanOfNone"}: false,
		{File: "tax_test.go", Test: "TestMean"}:        false,
		{File: "tax_test.go"}:                          false,
		{}:                                             false,
	} {
		var in Intent
		in.Add(schemas.Plan{}, schemas.Stage{Title: "Remove TestMean", Retires: []schemas.Retirement{retired}})
		if got := in.retires("cart_test.go", "TestMean"); got != want {
			t.Errorf("%q retires it: %v", retired, got)
		}
	}
	for action, want := range map[schemas.FileAction]bool{schemas.FileDelete: true, schemas.FileModify: false} {
		var in Intent
		in.Add(schemas.Plan{Files: []schemas.PlanFile{{Path: "cart_test.go", Action: action, Summary: "Delete the tests."}}}, schemas.Stage{})
		if got := in.retires("cart_test.go", "TestMean"); got != want {
			t.Errorf("a plan to %s its file retires it: %v", action, got)
		}
	}
}

func TestAMissingToolStopsAStageUnlessItIsToBringIt(t *testing.T) {
	missing := gate.Check{Kind: gate.Green, ExitCode: 127, Tests: testoutput.Reading{Outcome: testoutput.ToolMissing, Missing: "vitest"}}
	script := gate.Check{Kind: gate.QA, Command: "./lint.sh", ExitCode: 127}
	for name, c := range map[string]struct {
		check  gate.Check
		intent Intent
		want   bool
	}{
		"a missing runner":         {missing, Intent{Files: []string{"a.test.js"}}, true},
		"a runner that it adds":    {missing, Intent{Files: []string{"package.json"}}, false},
		"a missing qa script":      {script, Intent{}, true},
		"a qa script that it adds": {script, Intent{Files: []string{"lint.sh"}}, false},
		"a test not yet written":   {gate.Check{Kind: gate.Green, Command: "./test.sh", ExitCode: 127}, Intent{}, false},
	} {
		if got := (prover{Change: Change{Intent: c.intent}}).cannotRun(c.check); got != c.want {
			t.Errorf("%s: cannot run is %v", name, got)
		}
	}
}
