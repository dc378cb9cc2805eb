package optionselection

import (
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/schemas"
)

var twoRequirements = terms{Requirements: []schemas.StatedRequirement{{ID: "R-001"}, {ID: "R-002"}}}

func candidate(n int, class schemas.Class, all int) (schemas.Finding, schemas.Assessment) {
	id := fmt.Sprintf("F-%03d", n)
	scores := schemas.Scores{Correctness: all, Fit: all, Simplicity: all, Testability: all, Reversibility: all}
	return schemas.Finding{ID: id, Class: class, Authors: []string{"alpha"}}, schemas.Assessment{Finding: id, Covers: []string{"R-001", "R-002"}, Scores: scores}
}

func TestACandidateIsValidOnlyIfItMeetsExactlyTheRequirements(t *testing.T) {
	for want, spoil := range map[string]func(*schemas.Finding, *schemas.Comparison){
		"":                    func(f *schemas.Finding, _ *schemas.Comparison) { f.Class = schemas.Contested },
		"voted down":          func(f *schemas.Finding, _ *schemas.Comparison) { f.Class = schemas.WorkerUnique },
		"does not meet R-002": func(_ *schemas.Finding, c *schemas.Comparison) { c.Candidates[0].Covers = []string{"R-001"} },
		"goes beyond":         func(_ *schemas.Finding, c *schemas.Comparison) { c.Candidates[0].Exceeds = []string{"a cache"} },
		"untested fact": func(_ *schemas.Finding, c *schemas.Comparison) {
			c.Facts = []schemas.OpenFact{{Findings: []string{"F-001"}}}
		},
	} {
		f, a := candidate(1, schemas.FullConsensus, 5)
		comparison := schemas.Comparison{Candidates: []schemas.Assessment{a}}
		spoil(&f, &comparison)
		got := strings.Join(twoRequirements.rank([]schemas.Finding{f}, comparison)[0].Flaws, "; ")
		if !strings.Contains(got, want) || (want == "") != (got == "") {
			t.Errorf("flaws are %q, want %q", got, want)
		}
	}
}

func TestTheScoreIsWeighted(t *testing.T) {
	f, a := candidate(1, schemas.PartialConsensus, 5)
	score := func() int {
		return twoRequirements.rank([]schemas.Finding{f}, schemas.Comparison{Candidates: []schemas.Assessment{a}})[0].Score
	}
	if got := score(); got != 100 {
		t.Errorf("the best score is %d", got)
	}
	a.Scores.Correctness = 1
	f.Votes = []schemas.Vote{
		{Worker: "beta", Round: 1, Verdict: schemas.Disagree},
		{Worker: "beta", Round: 2, Verdict: schemas.Agree},
		{Worker: "gamma", Round: 1, Verdict: schemas.Disagree},
		{Worker: "delta", Round: 1, Verdict: schemas.VerificationError},
	}
	if got, want := score(), 5+55+20*2/3; got != want {
		t.Errorf("the score is %d, want %d", got, want)
	}
}

func TestTheWriterCannotDropOrInventACandidate(t *testing.T) {
	f, _ := candidate(1, schemas.FullConsensus, 3)
	_, invented := candidate(2, "", 3)
	invented.Covers, invented.Scores.Fit = []string{"R-009"}, 6
	faults := strings.Join(twoRequirements.faults([]schemas.Finding{f}, schemas.Comparison{Candidates: []schemas.Assessment{invented}}), "\n")
	for _, want := range []string{"no entry for F-001", "no finding's id", "no requirement's id", "fit must be from 1 to 5"} {
		if !strings.Contains(faults, want) {
			t.Errorf("no %q in:\n%s", want, faults)
		}
	}
}

func TestTheRankDoesNotDependOnOrderAndPutsUpheldFirst(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		_ = seed.Value.Set("1")
	}
	classes := rapid.SampledFrom([]schemas.Class{schemas.FullConsensus, schemas.Contested, schemas.WorkerUnique})
	rapid.Check(t, func(t *rapid.T) {
		var findings []schemas.Finding
		var c schemas.Comparison
		for n := range rapid.IntRange(1, 6).Draw(t, "candidates") {
			f, a := candidate(n, classes.Draw(t, "class"), rapid.IntRange(1, 5).Draw(t, "score"))
			findings, c.Candidates = append(findings, f), append(c.Candidates, a)
		}
		want := twoRequirements.rank(findings, c)
		c.Candidates = rapid.Permutation(c.Candidates).Draw(t, "assessments")
		if got := twoRequirements.rank(rapid.Permutation(findings).Draw(t, "findings"), c); !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
		if slices.ContainsFunc(want, upheld) && !upheld(want[0]) {
			t.Fatalf("%+v ranks first", want[0])
		}
	})
}

func TestAWritersWaysOfSayingNothingCostNoCandidateAndNoRepair(t *testing.T) {
	for extra, want := range map[string]int{"None.": 0, "n/a": 0, " ": 0, "캐시 추가": 1, "nothing but a cache": 1} {
		if got := (terms{}).flaws(schemas.Finding{}, schemas.Assessment{Exceeds: []string{extra}}, nil); len(got) != want {
			t.Errorf("exceeding by %q gave %q", extra, got)
		}
	}
	rejected := []schemas.Finding{{ID: "F-001", Class: schemas.WorkerUnique}}
	if got := (terms{}).faults(rejected, schemas.Comparison{Candidates: []schemas.Assessment{{Finding: "F-001"}}}); len(got) > 0 {
		t.Errorf("a rejected candidate with no scores gave %q", got)
	}
}
