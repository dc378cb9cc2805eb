package questions

import (
	"testing"

	"okstra/schemas"
)

func TestTwoWordingsOfOneQuestionAreTheSame(t *testing.T) {
	for _, c := range []struct {
		a, b, at string
		want     bool
	}{
		{"Should it take fractions?", "should it take a fraction, too", "", true},
		{"Should an empty cart return 400 or 422?", "Which status is returned for empty carts: 422 or 400?", "", true},
		{"Should prices be rounded up or down at checkout?", "Do we round the price down, or keep each cent?", "cart.go:7", true},
		{"Should prices be rounded up or down at checkout?", "Do we round the price down, or keep each cent?", "", false},
		{"Should it take fractions?", "Should it take negative numbers?", "double.sh:1", false},
		{"What should it do?", "What should we do?", "", false},
	} {
		a, b := schemas.Question{Statement: c.a, Checked: c.at}, schemas.Question{Statement: c.b, Checked: c.at}
		if Same(a, b) != c.want || Same(b, a) != c.want {
			t.Errorf("%q and %q at %q: want %t", c.a, c.b, c.at, c.want)
		}
	}
}
