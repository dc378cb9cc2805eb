package phases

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
		got = append(got, fmt.Sprintf("%s | %s | %s | %.16s", c.Statement, c.Kind, c.Blocks, c.Recommended))
		if c.Status, c.Disposition, c.Answer = schemas.Answered, schemas.AsAnswer, "They said no."; c.Departs() {
			t.Errorf("the reporter's reply to %q would have the run made again", c.Statement)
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
