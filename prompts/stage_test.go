package prompts_test

import (
	"strings"
	"testing"

	"okstra/prompts"
	"okstra/schemas"
)

// These are the rules that no code can check, so that a prompt is all that carries them.
func TestThoseWhoBuildAndVerifyAStageAreToldTheirRules(t *testing.T) {
	for rule, c := range map[string][2]string{
		"the project's conventions win":              {"executor", "They win over those here"},
		"it starts no sub-agents":                    {"executor", "Start no sub-agents"},
		"with no harness it sets up the smallest":    {"executor", "no test harness, set up the smallest"},
		"it goes through its diff file by file":      {"executor", "read your diff file by file"},
		"a finding has a rule and a suggested fix":   {"verifier", "names the rule and suggests a fix"},
		"two equal cases and unused tooling block":   {"verifier", "same data and assertions, or test tooling that no test uses"},
		"an effect of a mocked path blocks":          {"verifier", "claims an effect of a path which it mocks"},
		"a mock is no evidence of SQL":               {"verifier", "shows nothing of the SQL"},
		"a survivor that matters blocks":             {"verifier", "a surviving mutant"},
		"length and mixed effects only advise":       {"verifier", "only advise, as `minor`: style and naming; a function over 50 lines, or one that both reads and writes"},
		"so do orphans, precedence and error texts":  {"verifier", "orphaned code; a rule of precedence buried in a condition; an error text that names a cause never seen"},
		"and a bound with no test":                   {"verifier", "concurrency bound with no test"},
		"and a concrete adapter, with no style set":  {"verifier", "with no `architecture`, a service that newly depends on a concrete adapter"},
		"final verification checks what a diff adds": {"acceptance", "Check what the change adds"},
		"and holds config against the record":        {"acceptance", "against the values on record"},
	} {
		text, err := prompts.Prompt{Duty: c[0], Schema: schemas.For[schemas.Analysis]()}.Text(prompts.Templates())
		if err != nil || !strings.Contains(strings.Join(strings.Fields(string(text)), " "), c[1]) {
			t.Errorf("%s: the %s prompt lacks %q (%v)", rule, c[0], c[1], err)
		}
	}
}
