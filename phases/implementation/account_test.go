package implementation

import (
	"slices"
	"strings"
	"testing"

	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

func TestWhatTheExecutorLeavesOutOfItsAccountIsAWarning(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*schemas.Execution)
		want   string
	}{
		"a whole account has none":         {func(*schemas.Execution) {}, ""},
		"it says which conventions apply":  {func(e *schemas.Execution) { e.Conventions = " " }, "no evidence for: conventions"},
		"it confirms each rule of form":    {func(e *schemas.Execution) { e.Confirmed = schemas.Confirmations{} }, "function length, names, comments, build and tests, litter"},
		"it lists each file that it read":  {func(e *schemas.Execution) { e.Covered = e.Covered[1:] }, "read over: cart.go"},
		"each outside edit has its reason": {func(e *schemas.Execution) { e.Outside[0].Reason = "" }, "no reason for editing: tax.go"},
	} {
		e := schemas.Execution{
			Conventions: "gofmt", Covered: []string{"./cart.go", "tax.go"}, Outside: []schemas.OutsideEdit{{Path: "tax.go", Reason: "It calls Sum."}},
			Confirmed: schemas.Confirmations{Length: "9 lines", Names: "Sum", Comments: "one", Tests: "go test", Litter: "git status"},
		}
		c.change(&e)
		got := strings.Join(holdAccount(e, []string{"cart.go", "tax.go"}, []string{"tax.go"}).Missing, "\n")
		if !strings.HasSuffix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s: %q", name, got)
		}
	}
}

func TestAFixRunAccountsOnlyForItsOwnFiles(t *testing.T) {
	c := change{Files: []string{"cart.go", "tax.go"}, Commits: []ledger.Commit{{ID: "a", Files: []string{"cart.go"}}, {ID: "b", Files: []string{"tax.go"}}}}
	if got := c.filesSince("a"); !slices.Equal(got, []string{"tax.go"}) {
		t.Errorf("got %q", got)
	}
}

func TestAnAccountOfAnotherShapeCostsNoRepair(t *testing.T) {
	e, faults := schemas.Decode[schemas.Execution]([]byte(`{"summary": "Done.", "confirmed": true, "outsidePlan": ["tax.go"], "filesReadOver": "cart.go"}`))
	if faults != nil || !slices.Equal(e.Covered, []string{"cart.go"}) {
		t.Errorf("%+v has the faults %q", e, faults)
	}
}
