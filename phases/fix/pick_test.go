package fix

import (
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"okstra/phases/internal/assess/gate"
)

func TestThePick(t *testing.T) {
	passed := func(foreign, preferred, lines int) merit {
		return merit{Verdict: gate.Pass, reviewed: true, foreign: foreign, preferred: preferred, lines: lines}
	}
	as := func(v gate.Verdict, m merit) merit {
		m.Verdict = v
		return m
	}
	for name, c := range map[string]struct{ better, worse merit }{
		"passing beats all else":                 {passed(0, 0, 900), as(gate.Fail, passed(3, 4, 1))},
		"what is not proven has not passed":      {passed(0, 0, 900), as(gate.Blocked, passed(3, 4, 1))},
		"foreign tests beat preference and size": {passed(2, 0, 900), passed(1, 4, 1)},
		"an undecided finding is no upheld one":  {as(gate.Undecided, passed(2, 0, 9)), passed(1, 4, 1)},
		"no question is asked for a mere liking": {passed(1, 0, 900), as(gate.Undecided, passed(1, 4, 1))},
		"preference beats size":                  {passed(1, 2, 900), passed(1, 1, 1)},
		"the smaller diff":                       {passed(1, 1, 10), passed(1, 1, 11)},
		"of two failures, the reviewed one":      {as(gate.Fail, passed(0, 0, 9)), merit{Verdict: gate.Fail, foreign: 1}},
	} {
		c.better.id, c.worse.id = "B", "A"
		if compare(c.better, c.worse) >= 0 || compare(c.worse, c.better) <= 0 {
			t.Errorf("%s: %+v does not come before %+v", name, c.better, c.worse)
		}
	}
}

func merits(t *rapid.T) []merit {
	all := make([]merit, rapid.IntRange(1, 4).Draw(t, "candidates"))
	for i := range all {
		verdict := rapid.SampledFrom([]gate.Verdict{gate.Pass, gate.Undecided, gate.Fail, gate.Blocked}).Draw(t, "verdict")
		all[i] = merit{
			id: strconv.Itoa(i), Verdict: verdict, foreign: rapid.IntRange(0, 3).Draw(t, "foreign"),
			preferred: rapid.IntRange(0, 2).Draw(t, "preferred"), lines: rapid.IntRange(1, 3).Draw(t, "lines"),
		}
		all[i].reviewed = all[i].fit() || rapid.Bool().Draw(t, "reviewed")
	}
	return all
}

func TestThePickIsFitAndIgnoresOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := merits(t)
		best := slices.MinFunc(all, compare)
		if other := slices.MinFunc(rapid.Permutation(all).Draw(t, "order"), compare); other != best {
			t.Fatalf("%+v in one order, and %+v in another", best, other)
		}
		for _, m := range all {
			if m.fit() && (!best.fit() || m.foreign > best.foreign) {
				t.Fatalf("%+v was picked before %+v", best, m)
			}
		}
	})
}

func TestLosingEvidenceNeverWinsThePick(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		all := merits(t)
		best := slices.MinFunc(all, compare)
		m := &all[rapid.IntRange(0, len(all)-1).Draw(t, "loser")]
		m.foreign, m.preferred = rapid.IntRange(0, m.foreign).Draw(t, "cells left"), rapid.IntRange(0, m.preferred).Draw(t, "answers left")
		if rapid.Bool().Draw(t, "review lost") {
			m.Verdict, m.reviewed = gate.Blocked, false
		}
		if now := slices.MinFunc(all, compare); m.id != best.id && now.id != best.id {
			t.Fatalf("%s was the pick, and is %s once %s has less", best.id, now.id, m.id)
		}
	})
}

func TestWhichCandidateWordsName(t *testing.T) {
	for words, want := range map[string]string{"A": "A", " b2 ": "B2", "Candidate A": "A", "candidate-b2.": "B2", "B": "", "": "", "A or B2": ""} {
		if got := named(words, []string{"A", "B2"}); got != want {
			t.Errorf("%q names %q, want %q", words, got, want)
		}
	}
}
