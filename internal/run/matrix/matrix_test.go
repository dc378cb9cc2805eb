package matrix

import (
	"slices"
	"testing"
)

func TestTestsGetColumnsUnlessNoneCounts(t *testing.T) {
	for last, want := range map[Result][]string{
		Void:    {"B beta", "passed"},
		Pending: {"B beta", "passed", "not counted", "…"},
		Failed:  {"B beta", "passed", "not counted", "failed"},
	} {
		table := Matrix{
			{Candidate: "A", Worker: "alpha", Gate: Passed, Cells: []Cell{{Result: Void}, {Result: Void}}},
			{Candidate: "B", Worker: "beta", Gate: Passed, Cells: []Cell{{Result: Void}, {Result: last}}},
		}.Table()
		if !slices.Equal(table.Rows[1], want) || len(table.Head) != len(want) {
			t.Errorf("with %q: got %q under %q, want %q", last, table.Rows[1], table.Head, want)
		}
	}
}
