package reviewnote

import (
	"fmt"
	"strings"
	"testing"

	"okstra/schemas"
)

var asked = schemas.Clarification{ID: "C-001", Reviewable: []schemas.Reviewable{{ID: "PC-001", Name: "Cart"}, {ID: "PC-002", Name: "Tax"}, {ID: "PF-001", Name: "Browse"}}}

func TestAReviewNamesIDsInItsWords(t *testing.T) {
	for words, want := range map[string]string{
		"PF-001 is wrong, and so is pc-2 (PC-002).": "[PF-001 Browse PC-002 Tax] []",
		"PC‑001은 틀렸습니다":                             "[PC-001 Cart] []",
		"PC-009 and PC-009":                         "[] [PC-009]",
		"See ES-001, UTF-8, F-001 and SPC-001.":     "[] []",
	} {
		if named, unknown := Named(asked.Reviewable, words); fmt.Sprint(Labels(named), unknown) != want {
			t.Errorf("%q names %v and not %v, want %s", words, Labels(named), unknown, want)
		}
	}
}

func TestAnExportedReviewBecomesAnAnswerOrSaysWhyNot(t *testing.T) {
	for _, c := range []struct{ name, rest, want string }{
		{"an acceptance picks the option", `"decision": "accept", "note": "", "entries": []}`, ": accept"},
		{"a revision names its ids", `"decision": "Request revision", "note": "Thin.", "entries": [{"id": "pc-2", "note": "Split it."}]}`, "request-revision: Thin.\nPC-002: Split it."},
		{"a rejection needs no words", `"decision": "reject"}`, "reject: reject"},
		{"an acceptance loses no note", `"decision": "accept", "note": "But thin."}`, "nobody would read"},
		{"a revision needs words", `"decision": "request-revision"}`, "say what should change"},
		{"an id must be the analysis's", `"decision": "reject", "entries": [{"id": "PC-009"}]}`, `"PC-009", which is not one id`},
		{"a review of another analysis is refused", `"decision": "accept", "report": "0"}`, "another analysis"},
		{"a decision must be known", `"decision": "approve"}`, "use accept, request-revision or reject"},
		{"a misspelt key loses no note", `"decision": "reject", "notes": "Thin."}`, `unknown field "notes"`},
		{"a broken file names its line", "\n\"decision\" \"accept\"}", "review.json: line 2"},
		{"a chat's fence is passed over", "\"decision\": \"accept\"}\n```\n", ": accept"},
		{"a second review is not passed over", `"decision": "accept"} {}`, "more follows"},
	} {
		t.Run(c.name, func(t *testing.T) {
			source := fmt.Sprintf("\uFEFF"+`{"task": "shop/map", "question": "C-001", "report": %q, %s`, Fingerprint(asked), c.rest)
			file, err := Read(strings.NewReader(source), "review.json")
			if err == nil {
				answer, fault := file.Answer(asked)
				if err = fault; err == nil && fmt.Sprintf("%s: %s", answer.Disposition, answer.Text) != c.want {
					t.Errorf("got %+v, want %q", answer, c.want)
				}
			}
			if err != nil && !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
