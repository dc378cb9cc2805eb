package vote_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/run/stance"
	"okstra/phases/internal/vote"
	"okstra/schemas"
)

var (
	failed, passed = &schemas.CheckResult{ExitCode: 1}, &schemas.CheckResult{}
	unbuilt        = &schemas.CheckResult{ExitCode: 1, NotRun: "its own files did not build"}
	checksFirst    = vote.Rules{Final: true, Terms: &schemas.VoteTerms{Subject: schemas.SubjectChange, ChecksFirst: true}}
)

func withCheck(c schemas.CheckRun, votes string) schemas.Finding {
	raised := raise("a")
	c.Worker, c.Command = "a", "test"
	raised[0].Severity, raised[0].Checks = schemas.Major, []schemas.CheckRun{c}
	return vote.Tally(raised, castFully(votes), checksFirst)[0]
}

func TestWhatACheckProvesBeforeAnyVote(t *testing.T) {
	for rule, c := range map[string]struct {
		check       schemas.CheckRun
		votes, want string
	}{
		"it passes on the base":            {schemas.CheckRun{Result: failed, OnBase: passed}, "", counts},
		"another candidate passes it":      {schemas.CheckRun{Result: failed, OnBase: failed, PassesOn: "B"}, "bo1 co1", counts},
		"it is owed":                       {schemas.CheckRun{Result: failed, OnBase: failed, Owed: true}, "b-1 c-1", counts},
		"it is owed, and cannot run":       {schemas.CheckRun{Result: unbuilt, Owed: true}, "", operator},
		"nothing is known to pass it":      {schemas.CheckRun{Result: failed, OnBase: failed}, "", operator},
		"it cannot run on the base":        {schemas.CheckRun{Result: failed, OnBase: unbuilt}, "", operator},
		"and yet no vote clears it":        {schemas.CheckRun{Result: failed, OnBase: unbuilt}, "b-1 c-1", operator},
		"an author's word alone is not it": {schemas.CheckRun{Result: failed, OnBase: passed, Disputed: "asked for"}, "", operator},
		"but the vote may bear that out":   {schemas.CheckRun{Result: failed, OnBase: passed, Disputed: "asked for"}, "b-1 c-1", rejected},
		"or not":                           {schemas.CheckRun{Result: failed, OnBase: passed, Disputed: "asked for"}, "b-1 c+1", counts},
	} {
		if got := effect(withCheck(c.check, c.votes)); got != c.want {
			t.Errorf("%s: it %s, but should be one that %s", rule, got, c.want)
		}
	}
}

func TestLosingAChecksResultNeverClearsAnUnvotedFinding(t *testing.T) {
	seed(t)
	rapid.Check(t, func(t *rapid.T) {
		result := rapid.SampledFrom([]*schemas.CheckResult{nil, failed, passed, unbuilt})
		c := schemas.CheckRun{
			Result: result.Draw(t, "result"), OnBase: result.Draw(t, "base"), Owed: rapid.Bool().Draw(t, "owed"),
			PassesOn: rapid.SampledFrom([]string{"", "B"}).Draw(t, "other"), Disputed: rapid.SampledFrom([]string{"", "why"}).Draw(t, "dispute"),
		}
		if f := withCheck(c, ""); !f.MayBlock() || f.Upheld() != c.Proves() {
			t.Fatalf("%+v %s", c, effect(f))
		}
	})
}

func TestProvedFindingsThatOneCheckOrMendSettlesAreOne(t *testing.T) {
	// Each word is a finding: its author, its check, its line, and a mark if it is on another candidate (') or not proved (?).
	for script, want := range map[string]string{
		"ax1 ax2 bx3": "a:1,a:2,b:3 full-consensus",
		"ax1 ax2":     "a:1,a:2 reproduced",
		"ax1 by1":     "a:1,b:2 full-consensus",
		"ax1 ay1":     "a:1 reproduced; a:2 reproduced",
		"ax1 by2":     "a:1 reproduced; b:2 reproduced",
		"ax1 bx1'":    "a:1 reproduced; b:2 reproduced",
		"ax1 by1?":    "a:1 reproduced; b:2 unverified",
	} {
		var authors []byte
		words := strings.Fields(script)
		for _, word := range words {
			authors = append(authors, word[0])
		}
		raised := raise(string(authors))
		for i, word := range words {
			check := schemas.CheckRun{ClaimCheck: schemas.ClaimCheck{Command: word[1:2]}, Result: failed, OnBase: passed}
			if raised[i].Candidate = strings.TrimSuffix(word[3:], "?"); strings.HasSuffix(word, "?") {
				check.OnBase = failed
			}
			raised[i].Checks, raised[i].Evidence = []schemas.CheckRun{check}, []schemas.Evidence{{Citation: schemas.Citation{Path: "a.go", Line: int(word[2])}}}
		}
		if got := strings.Join(outcome(vote.Tally(raised, nil, checksFirst)), "; "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", script, got, want)
		}
	}
}

func TestSameAsMayNameSeveral(t *testing.T) {
	findings := vote.Tally(raise("aab"), cast("a+3=1,2 b+1=3 b+2=3 c-2"), vote.Rules{Final: true})
	if got := strings.Join(outcome(findings), "; "); got != "a:1,a:2,b:3 partial-consensus" {
		t.Fatal(got)
	}
	if f := findings[0]; len(f.Authors) != 2 || !stance.Of(f, "b").Author || !stance.Of(f, "c").Against() {
		t.Errorf("its authors are %v, and the stands %+v", f.Authors, stance.On(f))
	}
	ballot, faults := schemas.Decode[schemas.Ballot]([]byte(`{"votes": [{"sameAs": ["F-001", "F-002"]}, {"sameAs": "F-003"}, {"sameAs": 4}]}`))
	if len(faults) > 0 || ballot.Votes[0].SameAs != "F-001, F-002" || ballot.Votes[1].SameAs != "F-003" || ballot.Votes[2].SameAs != "4" {
		t.Errorf("read as %+v, with %q", ballot.Votes, faults)
	}
}
