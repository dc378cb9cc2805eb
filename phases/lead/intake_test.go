package lead

import (
	"fmt"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/brief"
	"okstra/internal/run"
	"okstra/schemas"
)

const rowsBrief = `---
reporter-confirmations: partial
---
# Totals
- terminology: basket or cart?
- general: which release?
- terminology-mapping: buyer → customer
- intent-check: guests too?
`

func TestQuestionsFromRowsKeepTheirPrefixAreDecisionsAndRecommendTheReporterOrTheGlossary(t *testing.T) {
	b, _ := brief.Parse(rowsBrief)
	questions, _ := briefQuestions(TaskType{}, b, "- **Cart**: what is picked")
	var got []string
	for _, c := range questions {
		got = append(got, fmt.Sprintf("%s | %s | %s | %.16s", c.Prefixed(), c.Kind, c.Blocks, c.Recommended))
		if c.Status, c.Disposition, c.Answer = schemas.Answered, schemas.AsAnswer, "They said no."; c.Departs() {
			t.Errorf("the reporter's reply to %q would have the run made again", c.Prefixed())
		}
	}
	if diff := cmp.Diff([]string{
		"intent-check: guests too? | decision | next-phase | Ask the reporter",
		"terminology: basket or cart? | decision | none | Cart",
		"which release? | decision | none | ",
		"terminology-mapping: buyer → customer | decision | none | Ask the reporter",
	}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNewKindsOfRowAddNoQuestionToAFixOrAReview(t *testing.T) {
	b, _ := brief.Parse(rowsBrief)
	for _, name := range []string{"fix", "review"} {
		if questions, unasked := briefQuestions(TaskType{Profile: run.Profile{Name: name}}, b, ""); len(questions) != 2 || len(unasked) != 2 {
			t.Errorf("%s asks %v, and leaves %v", name, questions, unasked)
		}
	}
}

func TestSelectFitsOnlyAUserDecision(t *testing.T) {
	for category, want := range map[schemas.Category]schemas.Disposition{
		schemas.UserDecision: schemas.AsSelect, schemas.NoncriticalDissent: schemas.AsAcceptRisk, schemas.CorrectnessCritical: schemas.AsAcceptRisk,
	} {
		s := run.State{Clarifications: []schemas.Clarification{{ID: "C-001", Category: category}}}
		if got := answered(s, run.Command{Question: "C-001", Text: "1", Disposition: schemas.AsSelect}).Disposition; got != want {
			t.Errorf("%s: got %s, want %s", category, got, want)
		}
	}
}

func TestWhatAQuestionLacksIsAWarningBeforeApproval(t *testing.T) {
	planning := TaskType{Conclude: func(run.State) run.Outcome {
		return run.Outcome{Status: schemas.Completed, Conclusion: schemas.Conclusion{Plan: &schemas.PlanRecord{}}}
	}}
	s := run.State{Clarifications: []schemas.Clarification{{ID: "C-001", Inherited: true, Lacks: []string{"Old."}}, {ID: "C-002", Lacks: []string{"New."}}}}
	if diff := cmp.Diff([]string{"Question C-002: New."}, planning.outcome(s).Plan.Warnings); diff != "" {
		t.Error(diff)
	}
}
