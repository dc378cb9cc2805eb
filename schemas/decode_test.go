package schemas

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOneClearMeaningIsAccepted(t *testing.T) {
	at := func(line int) Claim { return Claim{Evidence: []Citation{{Line: line}}} }
	for claim, want := range map[string]Claim{
		`{"severity":"High"}`: {Severity: Major}, `{"severity":"medium"}`: {Severity: Major},
		`{"severity":" low"}`: {Severity: Minor}, `{"severity":"BLOCKER"}`: {Severity: Critical},
		`{"evidence":{"line":"2-3"}}`: at(2), `{"evidence":[{"line":"L12–L14"}]}`: at(12), `{"evidence":[{"line":[7,9]}]}`: at(7),
		`{"evidence":[{"line":"lines 4, 8"}]}`: at(4), `{"id":"1","evidence":""}`: {ID: "1"},
	} {
		if want.Evidence == nil {
			want.Evidence = []Citation{}
		}
		want.Check.Files = []CheckFile{}
		got, faults := Decode[Analysis]([]byte(`{"findings":` + claim + `}`))
		if diff := cmp.Diff([]Claim{want}, got.Findings); diff != "" {
			t.Errorf("%s: %q %s", claim, faults, diff)
		}
	}
}

func TestAnUnclearMeaningIsRefused(t *testing.T) {
	for _, findings := range []string{`{"1":{"title":"x"}}`, `"see above"`, `[{"severity":"passed"}]`, `[{"evidence":[{"line":"top"}]}]`} {
		if got, faults := Decode[Analysis]([]byte(`{"findings":` + findings + `}`)); len(faults) == 0 {
			t.Errorf("%s was read as %+v", findings, got)
		}
	}
}
