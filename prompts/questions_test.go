package prompts_test

import (
	"strings"
	"testing"

	"okstra/prompts"
	"okstra/schemas"
)

func TestWorkersAreToldTheRulesOfQuestionsThatCodeCannotCheck(t *testing.T) {
	written, err := prompts.Prompt{Duty: "error-analysis-report", Schema: schemas.For[schemas.Draft[schemas.Diagnosis]]()}.Text(prompts.Templates())
	if err != nil {
		t.Fatal(err)
	}
	words := strings.Join(strings.Fields(string(written)), " ")
	for _, rule := range []string{
		"ask about any conclusion that goes against the reporter's words",
		"outside permissions as given: never a question, risk, blocker or delay",
	} {
		if !strings.Contains(words, rule) {
			t.Errorf("the report writer is not told: %s", rule)
		}
	}
}
