package boundary_test

import (
	"fmt"
	"testing"

	"okstra/internal/code/boundary"
	"okstra/internal/code/source"
	"okstra/internal/testkit/plantest"
)

func TestSurfacesAreToldByPathsAndWordsInSteps(t *testing.T) {
	for _, c := range [][3]string{
		{"GREEN: return early", "cart.go", "[]"},
		{"GREEN: answer 400 from the endpoint, and read the config", "author.go", "[]"},
		{"GREEN: call the partner API", "cart.go", "[{1 external-interface partner API}]"},
		{"GREEN: parse the bank's CSV", "cart.go", "[{1 transformation-mapping parse the bank's CSV}]"},
		{"GREEN: add the column", "db/migrations/002.sql", "[{1 persistence db/migrations/002.sql}]"},
		{"GREEN: add an export endpoint behind a feature flag", "cart.go", "[{1 public-api add an export endpoint} {1 configuration feature flag}]"},
		{"GREEN: refuse guests", "internal/auth/guest.go", "[{1 access internal/auth/guest.go}]"},
		{"Describe the webhook", "README.md", "[]"},
		{"Fake the webhook", "auth/cart_test.go", "[]"},
	} {
		plan := plantest.Plan(1)
		plan.Stages[0].Steps[1].Action, plan.Stages[0].Steps[1].Files = c[0], []string{c[1]}
		if got := fmt.Sprint(boundary.Of(plan)); got != c[2] {
			t.Errorf("%q in %s has %s, want %s", c[0], c[1], got, c[2])
		}
	}
}

func TestOnlyANewCallTouchesAResource(t *testing.T) {
	for _, c := range [][4]string{
		{"a.go", "x()\n", "x()\nhttp.Get(u)\n", "[{http a.go 2}]"},
		{"a.py", "x()\n", "x()\ncursor.execute(q)\n", "[{db a.py 2}]"},
		{"a.go", "x()\nhttp.Get(u)\n", "x()\nhttp.Get(v)\n", "[]"},
		{"a.go", "x()\n", "x()\ny(\"http.Get(\") // os.Remove(f)\n", "[]"},
		{"a_test.go", "x()\n", "x()\nos.WriteFile(f)\n", "[]"},
	} {
		if got := fmt.Sprint(boundary.Touches([]source.Change{{Path: c[0], Old: c[1], New: c[2], Added: []int{2}}})); got != c[3] {
			t.Errorf("%q touches %s, want %s", c[2], got, c[3])
		}
	}
}

func TestAPlanWhoseDesignIsMissingIsNotSmallForThat(t *testing.T) {
	surfaced := plantest.Plan(1)
	surfaced.Stages[0].Steps[1].Action = "GREEN: call the partner API"
	got := [3]bool{boundary.Small(plantest.Plan(1)), boundary.Small(plantest.Plan(2)), boundary.Small(surfaced)}
	if got != [3]bool{true, false, false} {
		t.Errorf("small: one stage, two stages, one stage with a surface and no design = %v", got)
	}
}
