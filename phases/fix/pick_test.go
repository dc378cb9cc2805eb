package fix

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

func TestThePick(t *testing.T) {
	passed := func(foreign, preferred, lines int) merit {
		return merit{Verdict: gate.Pass, reviewed: true, foreign: foreign, preferred: preferred, lines: lines}
	}
	as := func(v gate.Verdict, m merit) merit {
		m.Verdict = v
		return m
	}
	with := func(own int, proof schemas.Proof, m merit) merit {
		m.own, m.proof = own, proof
		return m
	}
	for name, c := range map[string]struct{ better, worse merit }{
		"proof beats preference and size":         {with(1, schemas.ProofShown, passed(1, 0, 900)), with(1, schemas.ProofKept, passed(1, 4, 1))},
		"having no test gains nothing":            {with(1, schemas.ProofShown, passed(0, 0, 900)), with(0, schemas.ProofKept, passed(1, 4, 1))},
		"proof does not excuse a failed test":     {with(1, schemas.ProofKept, passed(1, 0, 900)), with(1, schemas.ProofShown, passed(0, 4, 1))},
		"passing beats all else":                  {passed(0, 0, 900), as(gate.Fail, passed(3, 4, 1))},
		"what is not proven has not passed":       {passed(0, 0, 900), as(gate.Blocked, passed(3, 4, 1))},
		"foreign tests beat preference and size":  {passed(2, 0, 900), passed(1, 4, 1)},
		"an undecided finding is no upheld one":   {as(gate.Undecided, passed(2, 0, 9)), passed(1, 4, 1)},
		"no question is asked for a mere liking":  {passed(1, 0, 900), as(gate.Undecided, passed(1, 4, 1))},
		"preference beats size":                   {passed(1, 2, 900), passed(1, 1, 1)},
		"the smaller diff":                        {passed(1, 1, 10), passed(1, 1, 11)},
		"of two failures, one that may be waived": {merit{Verdict: gate.Fail, reviewed: true, clearable: true, lines: 9}, as(gate.Fail, passed(3, 4, 1))},
		"of two failures, the reviewed one":       {as(gate.Fail, passed(0, 0, 9)), merit{Verdict: gate.Fail, foreign: 1}},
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
		all[i].own = rapid.IntRange(0, 1).Draw(t, "own")
		all[i].proof = rapid.SampledFrom([]schemas.Proof{schemas.ProofNone, schemas.ProofKept, schemas.ProofShown}).Draw(t, "proof")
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
			if m.fit() && (!best.fit() || m.tests() > best.tests()) {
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
		if rapid.Bool().Draw(t, "proof lost") {
			m.own, m.proof = 0, schemas.ProofNone
		}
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

func TestAPreferenceMayHaveAReasonOrBeATie(t *testing.T) {
	for want, r := range map[string]review{
		"A|":               {Prefer: "A"},
		"A|it is plainer":  {Prefer: "Candidate: A", Why: "it is plainer"},
		"B2|A is too wide": {Prefer: "B2, because A is too wide"},
		"A|fewer parts":    {Prefer: "candidate A — fewer parts"},
		"|both will do":    {Prefer: "tie: both will do"},
		"|":                {Prefer: "A, B2"},
	} {
		if id, why := r.preference([]string{"A", "B2"}); id+"|"+why != want {
			t.Errorf("%+v gives %q and %q, want %q", r, id, why, want)
		}
	}
}

func withMerit(m merit, j gate.Judgement) judged {
	j.Verdict, m.reviewed, m.clearable = m.Verdict, true, j.Clearable()
	return judged{candidate: candidate{ID: m.id, Head: "of " + m.id}, Assessment: assess.Assessment{Judgement: j}, attempt: 2, merit: m}
}

func TestThePickAfterAWaiver(t *testing.T) {
	onBranch := kept{Candidate: "A", Branch: "fix", Commit: "of A"}
	for name, c := range map[string]struct {
		a, b    gate.Verdict
		attempt int
		want    kept
	}{
		"another is cleared":                 {gate.Fail, gate.Pass, 2, kept{Candidate: "B", Commit: "of B"}},
		"what passes may have been shipped":  {gate.Pass, gate.Pass, 2, onBranch},
		"none is cleared":                    {gate.Fail, gate.Fail, 2, onBranch},
		"an earlier attempt had another end": {gate.Fail, gate.Pass, 1, onBranch},
	} {
		a, b := withMerit(merit{id: "A", Verdict: c.a, lines: 9}, gate.Judgement{}), withMerit(merit{id: "B", Verdict: c.b, lines: 1}, gate.Judgement{})
		b.attempt = c.attempt
		if picked, k, err := repick([]judged{a, b}, onBranch); err != nil || k != c.want || picked.ID != k.Candidate {
			t.Errorf("%s: %s is picked as %+v (%v), want %+v", name, picked.ID, k, err, c.want)
		}
	}
}

func TestAWaiverIsNamedAsTheReasonForThePick(t *testing.T) {
	waived := withMerit(merit{id: "A", Verdict: gate.Pass, lines: 9}, gate.Judgement{Review: gate.Review{Waived: []gate.Waived{{What: "a hit"}}}})
	hit := gate.Failure{Text: "its test is gone", Hit: &gate.Hit{}}
	for want, other := range map[string]judged{
		"you waived what held it back. B is held back too: its test is gone": withMerit(merit{id: "B", Verdict: gate.Fail}, gate.Judgement{Failures: []gate.Failure{hit}}),
		"B did not pass: qa failed.":                                         withMerit(merit{id: "B", Verdict: gate.Fail}, gate.Judgement{Failures: []gate.Failure{{Text: "qa failed"}}}),
		"its diff is smaller":                                                withMerit(merit{id: "B", Verdict: gate.Pass, lines: 10}, gate.Judgement{}),
	} {
		if got := whyBefore(waived, other); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q in it", got, want)
		}
	}
}

func TestTheWayOnFromAFixThatDidNotPass(t *testing.T) {
	failed := func(command string) gate.Failure { return gate.Failure{Kind: gate.CheckFailed, Command: command} }
	failing := func(failures ...gate.Failure) gate.Judgement { return gate.Judgement{Failures: failures} }
	noTool := gate.Failure{Kind: gate.CheckInconclusive, Command: "lint"}
	oldFault := gate.Failure{Kind: gate.CheckFailed, Command: "lint", Hit: &gate.Hit{Signal: gate.FailsOnBase}}
	for name, c := range map[string]struct {
		judgement   gate.Judgement
		from        origin
		phase, says string
	}{
		"no reviewer answered":     {failing(), origin{}, route.Fix, "To have it reviewed"},
		"a command cannot run":     {failing(noTool), origin{}, route.Fix, "Mend the config"},
		"it fails on the base too": {failing(oldFault), origin{Passed: true}, route.Fix, "Mend the config"},
		"a hit":                    {failing(gate.Failure{Kind: gate.WeakTest, Hit: &gate.Hit{}}), origin{}, route.Fix, "Only what you may waive"},
		"its own test fails":       {failing(failed("own"), noTool), origin{}, route.ErrorAnalysis, "Find the cause"},
		"it breaks another check":  {failing(failed("suite")), origin{}, route.Requirements, "okstra recheck t"},
		"a finding holds":          {gate.Judgement{Review: gate.Review{Holding: []gate.Blocker{{}}}}, origin{}, route.Requirements, "Plan it first"},
		"a revision fails":         {failing(failed("own")), origin{Goal: goal{Change: "more"}}, route.Fix, "To try again: okstra revise t"},
		"a later commit broke it":  {failing(failed("own")), origin{Passed: true}, route.Fix, "To have it mended: okstra revise t"},
	} {
		best := withMerit(merit{id: "A", Verdict: gate.Fail}, c.judgement)
		if best.Test.Command = "own"; len(best.Holding) > 0 {
			best.Evidence.Review = &best.Review
		}
		next := wayOn("t", best, c.from)
		if next.Phase != c.phase || (next.Status == schemas.NextReady) == (c.phase == route.Fix) || !strings.Contains(next.Rationale, c.says) {
			t.Errorf("%s: got %+v, want %s and %q", name, next, c.phase, c.says)
		}
	}
}

func TestReviewersLearnOfAChangedExpectation(t *testing.T) {
	c := withMerit(merit{id: "A", Verdict: gate.Pass}, gate.Judgement{Risks: []string{"it alters what a test expects"}, Warnings: []string{"a test is flaky"}})
	if got := strings.Join(blindOf(c, nil).Warnings, "; "); got != "it alters what a test expects; a test is flaky" {
		t.Errorf("reviewers are told %q", got)
	}
}
