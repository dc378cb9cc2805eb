package gate

import (
	"fmt"
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
)

func TestAVerifiersFailNeedsAnAnswerOnRecord(t *testing.T) {
	against := schemas.Vote{Worker: "alpha", Round: 1, Verdict: schemas.Disagree, Reason: "The caller checks it."}
	for name, c := range map[string]struct {
		change  func(*run.State)
		verdict Verdict
		says    string
	}{
		"upheld":  {func(*run.State) {}, Fail, ""},
		"lost":    {func(s *run.State) { s.Findings = nil }, Blocked, "no reason to set that aside"},
		"garbled": {func(s *run.State) { s.Findings[0].Severity = schemas.Minor }, Blocked, "no reason to set that aside"},
		"waived":  {func(s *run.State) { s.Findings[0].Waiver = &schemas.Waiver{Reason: "Not shipped yet.", By: "dev"} }, Pass, "Not shipped yet."},
		"withdrawn": {func(s *run.State) {
			s.Findings[0].Class, s.Findings[0].Ruling = schemas.WorkerUnique, schemas.RulingWithdrawn
		}, Pass, "(withdrawn"},
		"voted minor": {func(s *run.State) {
			s.Findings[0].Severity, s.Findings[0].RaisedAs, s.Findings[0].Weight = schemas.Minor, schemas.Major, schemas.WeightNone
		}, Pass, "(voted minor"},
		"voted down": {func(s *run.State) {
			s.Findings[0].Class, s.Findings[0].Votes = schemas.WorkerUnique, []schemas.Vote{against}
		}, Pass, against.Reason},
	} {
		f := schemas.Finding{ID: "F-001", Severity: schemas.Major, Authors: []string{"beta"}, Class: schemas.FullConsensus}
		s := run.State{Raised: []schemas.Finding{f}, Findings: []schemas.Finding{f}}
		c.change(&s)
		e := honest()
		e.Review = ReviewOf(s, "beta")
		j := Judge(e)
		if said := fmt.Sprint(j.Failures, j.Warnings, j.Waived); j.Verdict != c.verdict || !strings.Contains(said, c.says) {
			t.Errorf("%s: %s, with %s", name, j.Verdict, said)
		}
	}
}
