package implementation

import (
	"strings"
	"testing"
)

func TestCommitMessagesKeepToTheirForm(t *testing.T) {
	for message, want := range map[string]string{
		"fix(cart): guard it\nWell-known cause.\n\nRefs: SHOP-1\nCloses #2": "",
		"wip: guard it":                            "has a type",
		"fix: " + strings.Repeat("x", 70):          "has a subject",
		"fix: guard it.":                           "has a full stop",
		"fix: guard it 🎉":                          "has a full stop or an emoji",
		"fix: guard it\nCo-Authored-By: Claude <>": "credits an AI",
		"fix: guard it\nReviewed-by: me":           "has a footer",
		"Guard it":                                 "is not in",
	} {
		subject, body, _ := strings.Cut(message, "\n")
		if got := styleFault(subject, body); !strings.HasPrefix(got, want) || (want == "") != (got == "") {
			t.Errorf("%q %s, want %q", message, got, want)
		}
	}
}
