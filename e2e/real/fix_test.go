//go:build real

package real

import (
	"encoding/json"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/mockmodel"
)

func TestAFix(t *testing.T) {
	t.Parallel()
	m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
		switch {
		case asksFor(c, "summary"):
			return []mockmodel.Step{
				mockmodel.Write("NOTES.md", "A cart may be empty."),
				mockmodel.Write("notes_test.sh", noteCheck+" # as "+strings.ToUpper(c.Provider[1:3])+" sees it"),
				answerAsAsked(c, json.RawMessage(`{"summary": "I wrote the note.", "cause": "", "commitMessage": "`+ownSubject+`",
					"test": {"command": "sh notes_test.sh", "files": ["notes_test.sh"]}, "questions": [], "tooLarge": ""}`)),
			}
		case asksFor(c, "findings"):
			return []mockmodel.Step{mockmodel.Read("cart.go"), answerAsAsked(c, json.RawMessage(`{"findings": [], "prefer": "B"}`))}
		default:
			return nil
		}
	})

	report := m.run("fix", rig.Brief, "--workers", "claude,codex,gemini", "--action", "local")

	wantClean(t, report)
	var body struct {
		Picked     string
		Candidates []struct{ Passes []string }
	}
	if err := json.Unmarshal(report.Body, &body); err != nil || body.Picked != "B" || len(body.Candidates) != 3 {
		t.Fatalf("%v: %s", err, report.Body)
	}
	for _, c := range body.Candidates {
		rig.Equal(t, "foreign tests passed", len(c.Passes), 2)
	}
	rig.Equal(t, "the checkout's last commit", m.Git("log", "-1", "--format=%s"), ownSubject)
}
