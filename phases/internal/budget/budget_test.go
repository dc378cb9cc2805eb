package budget

import "testing"

func TestParse(t *testing.T) {
	for typed, want := range map[string]Budget{
		"": {}, "5": {dollars: 5}, "$0.50": {dollars: 0.5}, "2.5 USD": {dollars: 2.5}, "3$": {dollars: 3},
		"500k": {tokens: 500_000}, "1.5M": {tokens: 1_500_000}, "8000 tokens": {tokens: 8000}, "200k tok": {tokens: 200_000},
	} {
		if got, err := Parse(typed); got != want || err != nil {
			t.Errorf("%q is %+v, %v; want %+v", typed, got, err, want)
		}
	}
	for _, typed := range []string{"0", "-1", "lots", "$5k", "1,5", "5 euros"} {
		if got, err := Parse(typed); err == nil {
			t.Errorf("%q is %+v, want a refusal", typed, got)
		}
	}
}
