package erroranalysis

import (
	"testing"

	"okstra/schemas"
)

func TestTheLeadingCauseIsOneOfTheCauses(t *testing.T) {
	for leading, want := range map[string]int{"EA-001": 0, "": 0, "F-001": 1, "The count is zero.": 1} {
		draft := schemas.Draft[schemas.Diagnosis]{Body: schemas.Diagnosis{Causes: []schemas.Cause{{ID: "EA-001"}}, LeadingCause: leading}}
		if got := faults(draft); len(got) != want {
			t.Errorf("%q gave %q", leading, got)
		}
	}
}
