package lead

import (
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

func TestAnEarlierReportRepeatsNothingAndItsIdsNameItsRun(t *testing.T) {
	var s run.State
	s.Ref, s.Findings = run.Ref{Type: route.Implementation, Seq: 2}, []schemas.Finding{{ID: "F-001", Title: "It leaks", Class: schemas.FullConsensus}}
	s.Outcome = &run.Outcome{Conclusion: schemas.Conclusion{
		Summary: "F-001 failed it, as 1/F-002 and PF-003 did not.",
		Body:    []byte(`{"blocking":[{"id":"F-001","detail":"See\nF-002"}],"ran":"Run: 1.","trail":[{"statement":"A requirement."}]}`),
	}}
	got := earlierReport(s, route.Implementation, schemas.StepExecute)
	want := `implementation#2/F-001 failed it, as 1/F-002 and PF-003 did not. implementation#2/F-001 It leaks ` +
		`{"blocking":[{"id":"implementation#2/F-001","detail":"See\nimplementation#2/F-002"}]}`
	if all := strings.Join([]string{got.Summary, got.Upheld[0], string(got.Body)}, " "); all != want {
		t.Errorf("got %s", all)
	}
	if body := earlierReport(s, route.Implementation, schemas.StepVote).Body; body != nil {
		t.Errorf("a voter gets %s", body)
	}
	s.Type = route.Requirements
	if body := earlierReport(s, route.Implementation, schemas.StepExecute).Body; body != nil {
		t.Errorf("an executor, whose input has the requirements, gets %s", body)
	}
	s.Outcome.Body = []byte(`{"kind":"feature","requirements":[{"id":"R-001"}],"direction":"Add it."}`)
	if body := earlierReport(s, route.Planning, schemas.StepAnalyse).Body; string(body) != `{"kind":"feature"}` {
		t.Errorf("a planner, to whom the requirements and the direction are attached, gets %s", body)
	}
}

func TestOnlyAnOpenQuestionComesWithItsOptionsAndDefault(t *testing.T) {
	c := schemas.Clarification{Status: schemas.Open, Question: schemas.Question{Options: []string{"400", "200"}, Recommended: "400"}}
	if put := asPut(c); len(put.Options) != 2 || put.Default != "400" {
		t.Errorf("an open one is %+v", put)
	}
	c.Status = schemas.Answered
	if put := asPut(c); put.Options != nil || put.Default != "" {
		t.Errorf("an answered one is %+v", put)
	}
}
