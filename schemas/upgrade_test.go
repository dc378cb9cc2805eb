package schemas_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"okstra/schemas"
)

// oneStage returns a plan as it is read from a journal, and as it is read from a worker.
func oneStage(t *testing.T, keys string) (stored, answered schemas.Stage) {
	t.Helper()
	source := []byte(`{"stages": [{` + keys + `}]}`)
	answer, faults := schemas.Decode[schemas.Plan](source)
	if len(faults) > 0 {
		t.Fatalf("%s: %q", keys, faults)
	}
	var plan schemas.Plan
	if err := json.Unmarshal(source, &plan); err != nil {
		t.Fatal(err)
	}
	return plan.Stages[0], answer.Stages[0]
}

func TestWhatAScriptRequires(t *testing.T) {
	for _, c := range []struct {
		words, stored, answered string
		advises                 bool
	}{
		{"", "[]", "[]", false},
		{"io", "[io]", "[io]", false},
		{"io, DB", "[io db]", "[io db]", true},
		{"http", "[http]", "[http]", true},
		{"io external", "[io external]", "[io external]", true},
		{"none (no db)", "[]", "[]", false},
		{"no db, http or external", "[]", "[]", false},
		{"a local db (no http)", "[db]", "[]", true},
	} {
		keys := fmt.Sprintf(`"requires":%q`, c.words)
		stored, answered := oneStage(t, `"conformance": {`+keys+`}`)
		if got := fmt.Sprint(stored.Conformance.Requires.List, answered.Conformance.Requires.List); got != c.stored+" "+c.answered {
			t.Errorf("%q, stored and answered, requires %s", c.words, got)
		}
		if stored.Conformance.Advises() != c.advises {
			t.Errorf("%q advises: %t", c.words, !c.advises)
		}
		if again, _ := json.Marshal(stored); c.words != "" && !strings.Contains(string(again), keys) {
			t.Errorf("%q is written again as %s", c.words, again)
		}
	}
}

func TestAnAnswerListsWhatItRequires(t *testing.T) {
	got, faults := schemas.Decode[schemas.Conformance]([]byte(`{"requires": ["db", "http"]}`))
	if written, _ := json.Marshal(got); len(faults) > 0 || !strings.Contains(string(written), `"requires":"db, http"`) {
		t.Errorf("written as %s, with the faults %q", written, faults)
	}
}

func TestAStepWithNoKindHasThatOfItsMark(t *testing.T) {
	for keys, want := range map[string]string{
		`"action": " RED:test it"`:            "red  RED:test it",
		`"action": "GREEN: do it"`:            "green GREEN: do it",
		`"action": "Redo it"`:                 "other Redo it",
		`"action": "test it", "kind": "red"`:  "red RED: test it",
		`"action": "RED: x", "kind": "other"`: "other RED: x",
		`"action": "do it", "kind": "green"`:  "green GREEN: do it",
	} {
		stored, answered := oneStage(t, `"steps": [{`+keys+`}]`)
		for _, step := range []schemas.PlanStep{stored.Steps[0], answered.Steps[0]} {
			if got := string(step.Kind) + " " + step.Label(); got != want {
				t.Errorf("%s is read as %q", keys, got)
			}
		}
	}
}

func TestOnlyAStoredPlanRetiresATestInWords(t *testing.T) {
	for action, want := range map[string]string{
		"Remove TestMean, which holds the old rule": "[TestMean]",
		"Skip `test_two` and 'adds two items'":      "[test_two adds two items]",
		"Delete the tests of averaging":             "[cart_test.go]",
		"Keep TestMean passing":                     "[]",
		"Do not remove TestMean":                    "[]",
		"RED: test that remove drops it":            "[]",
	} {
		keys := fmt.Sprintf(`"steps": [{"action": %q, "files": ["cart_test.go"]}]`, action)
		stored, answered := oneStage(t, keys)
		typed, _ := oneStage(t, keys+`, "retires": null`)
		if got := fmt.Sprint(stored.Retires, answered.Retires, typed.Retires); got != want+" [] []" {
			t.Errorf("%q, stored, answered and stored today, retires %s", action, got)
		}
	}
}
