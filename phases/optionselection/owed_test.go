package optionselection

import (
	"slices"
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
)

func TestTheCandidatesThatLackOnlyAFeasibilityVoteAreListedWithWhoOwesEach(t *testing.T) {
	var s run.State
	s.Workers = []run.Worker{
		{ID: "alpha", Role: run.RoleAnalyser}, {ID: "beta", Role: run.RoleAnalyser}, {ID: "gamma", Role: run.RoleAnalyser}, {ID: run.WriterID, Role: run.RoleWriter},
	}
	var comparison schemas.Comparison
	for i, c := range []struct {
		title    string
		verdicts []schemas.Verdict
		covers   int
	}{
		{"all voted", []schemas.Verdict{schemas.Agree, schemas.Disagree}, 2},
		{"a vote failed", []schemas.Verdict{schemas.Agree, schemas.VerificationError}, 2},
		{"nobody voted", nil, 2},
		{"it lacks a requirement too", nil, 1},
	} {
		f, a := candidate(i+1, schemas.Unverified, 5-i)
		f.Title, a.Covers = c.title, a.Covers[:c.covers]
		for j, verdict := range c.verdicts {
			f.Votes = append(f.Votes, schemas.Vote{Worker: s.Workers[j+1].ID, Round: 1, Verdict: verdict})
		}
		s.Findings, comparison.Candidates = append(s.Findings, f), append(comparison.Candidates, a)
	}
	shown := sections(s, schemas.Selection{Directions: twoRequirements.rank(s.Findings, comparison)})[0].Blocks[1].Items
	want := []string{"D-002 a vote failed: no feasibility vote from gamma", "D-003 nobody voted: no feasibility vote from beta, gamma"}
	if !slices.Equal(shown, want) {
		t.Errorf("got %q, want %q", shown, want)
	}
}
