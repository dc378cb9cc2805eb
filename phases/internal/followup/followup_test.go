package followup

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
)

func state(taskType string, findings ...schemas.Finding) run.State {
	s := run.State{Findings: findings, Terms: &schemas.VoteTerms{Subject: schemas.SubjectChange}}
	s.Task, s.Type = "shop/cart", taskType
	return s
}

func listed(all []schemas.FollowUp) string {
	var lines []string
	for _, f := range all {
		lines = append(lines, fmt.Sprint(f.Origin, " ", f.Task, " ", f.Type, " ", f.After))
	}
	return strings.Join(lines, "; ")
}

func TestAllUndeliveredFindingsAreFollowUps(t *testing.T) {
	finding := func(change func(*schemas.Finding)) schemas.Finding {
		f := schemas.Finding{ID: "F-001", Title: "Slow sum", Class: schemas.FullConsensus, Severity: schemas.Minor}
		change(&f)
		return f
	}
	minor := finding(func(*schemas.Finding) {})
	older := finding(func(f *schemas.Finding) {
		f.Severity, f.Relevance, f.Weight = schemas.Major, schemas.NotFromThisChange, schemas.WeightNone
	})
	const advice, outside = "advice-not-taken shop/cart-slow-sum fix [shop/cart]", "out-of-plan shop/cart-slow-sum fix []"
	for rule, c := range map[string]struct {
		s    run.State
		o    run.Outcome
		want string
	}{
		"advice not taken is one":            {s: state("implementation", minor), want: advice},
		"a waived finding is one":            {s: state("fix", finding(func(f *schemas.Finding) { f.Severity, f.Waiver = schemas.Major, &schemas.Waiver{} })), want: advice},
		"a find outside the scope is one":    {s: state("review", older), want: outside},
		"a review's advice is not yet left":  {s: state("review", minor)},
		"a blocker is the task's own work":   {s: state("fix", finding(func(f *schemas.Finding) { f.Severity = schemas.Major }))},
		"a rejected finding is no work":      {s: state("fix", finding(func(f *schemas.Finding) { f.Class = schemas.WorkerUnique }))},
		"another candidate's is no work":     {s: state("fix", finding(func(f *schemas.Finding) { f.Candidate = "B" }))},
		"a change that failed leaves none":   {s: state("implementation", minor), o: run.Outcome{Status: schemas.Blocked}},
		"one that the writer lists is there": {s: state("implementation", minor), want: " shop/x  []", o: run.Outcome{Conclusion: schemas.Conclusion{FollowUps: []schemas.FollowUp{{Task: "shop/x", Idea: schemas.Idea{Brief: "See F-001."}}}}}},
	} {
		t.Run(rule, func(t *testing.T) {
			if Gather(c.s, &c.o, ""); listed(c.o.FollowUps) != c.want {
				t.Errorf("got %q, want %q", listed(c.o.FollowUps), c.want)
			}
		})
	}
}

func TestAQuestionStillOpenAtApprovalIsAFollowUp(t *testing.T) {
	s := state("implementation-planning")
	s.Clarifications = []schemas.Clarification{{ID: "C-001", Status: schemas.Answered}, {ID: "C-002", Status: schemas.Open}}
	for approved, want := range map[bool]string{false: "", true: "open-question shop/cart-c-002 requirements-discovery [shop/cart]"} {
		o := run.Outcome{Conclusion: schemas.Conclusion{Plan: &schemas.PlanRecord{Approved: approved}}}
		if Gather(s, &o, ""); listed(o.FollowUps) != want {
			t.Errorf("approved is %t: got %q, want %q", approved, listed(o.FollowUps), want)
		}
	}
}

func TestEachFollowUpHasItsOwnIDAndTaskType(t *testing.T) {
	s := state("error-analysis")
	s.Draft = &schemas.Draft[json.RawMessage]{FollowUps: []schemas.Idea{{Title: "Cart"}, {Title: "Tax", StartWith: "fix"}, {Title: "tax!"}}}
	const want = "out-of-plan shop/cart-2 requirements-discovery []; out-of-plan shop/tax fix []; out-of-plan shop/tax-2 requirements-discovery []"
	if got := listed(Drafted(s)); got != want {
		t.Error(got)
	}
}

func TestAFollowUpCitesAQueryWithoutALine(t *testing.T) {
	f := schemas.Finding{ID: "F-001", Title: "Slow sum", Class: schemas.FullConsensus, Severity: schemas.Minor, Evidence: []schemas.Evidence{
		{Citation: schemas.Citation{Path: "mcp:db/orders", Quote: "select 1 from orders"}, Check: schemas.CheckOK},
		{Citation: schemas.Citation{Path: "sum.go", Line: 3, Quote: "for {"}, Check: schemas.CheckOK},
	}}
	const want = "- mcp:db/orders: select 1 from orders\n- sum.go:3: for {"
	if left, _ := ofFinding(state("implementation"), f); left.Brief != want {
		t.Errorf("got %q, want %q", left.Brief, want)
	}
}
