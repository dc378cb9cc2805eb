package projectmap

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/phases/internal/route"
)

func TestALargeMapIsCutToSizeAndKeepsEveryPart(t *testing.T) {
	many := slices.Repeat([]entry{{Name: "Cart", Statement: strings.Repeat("장바구니 ", 200), Places: []string{"cart.go:3"}}}, 200)
	doubted := []entry{{Name: "Hunch", Uncertain: true}, {Name: "Checkout"}}
	s := run.State{Outcome: &run.Outcome{}}
	s.Type = route.ProjectAnalysis
	s.Outcome.Body, _ = json.Marshal(body{Parts: []part{{"Components", many}, {"Features", doubted}}})

	hint := Hint(s, false).Text
	if len(hint) > longestHint || strings.Contains(hint, "Hunch") {
		t.Errorf("the hint has %d bytes:\n%s", len(hint), hint)
	}
	for _, want := range []string{"never evidence", "- Cart [cart.go:3]", "more are left out", "Features\n- Checkout"} {
		if !strings.Contains(hint, want) {
			t.Errorf("the hint lacks %q:\n%s", want, hint)
		}
	}
}
