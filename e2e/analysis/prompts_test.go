package analysis

import (
	"fmt"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/schemas"
)

func TestAPromptHoldsWhatBearsOnItsTaskAndNoMore(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	last := func(task string, step schemas.Step) string {
		if task != "" {
			p.Okstra("run", "error-analysis", rig.Brief, "--task", task).Want(0)
		}
		calls := p.Calls(step)
		return calls[len(calls)-1].Prompt
	}
	lacks := func(what, prompt, words string) {
		t.Helper()
		if strings.Contains(prompt, words) {
			t.Errorf("%s has %q:\n%s", what, words, prompt)
		}
	}
	last("default/one", schemas.StepAnalyse)
	lacks("a task of the default group", last("default/two", schemas.StepAnalyse), "default/one")

	last("shop/one", schemas.StepAnalyse)
	again := last("shop/one", schemas.StepAnalyse)
	lacks("a second run", again, "related tasks")
	cited := rig.Claim("", "").Evidence[0]
	rig.Contains(t, "a second run", again, fmt.Sprintf("[%s:%d ", cited.Path, cited.Line), "under `questions`")
	lacks("a vote", last("", schemas.StepVote), "under `questions`")
	rig.Contains(t, "a task of the same group", last("shop/two", schemas.StepAnalyse), "- shop/one error-analysis #2:")
}
