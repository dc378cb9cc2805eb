package implementation

import (
	"slices"
	"strings"
	"testing"

	"okstra/internal/git"
	"okstra/internal/testkit/plantest"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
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
		"fix: guard it\nFixes #2":                  "has a footer",
		"fix: guard it\nRefs: the plan":            "has a Refs footer with no ticket id",
		"feat(cart): added a guard":                "has a subject that is not imperative",
		"Guard it":                                 "is not in",
	} {
		subject, body, _ := strings.Cut(message, "\n")
		if got := conventionalStyle.fault(subject, body); !strings.HasPrefix(got, want) || (want == "") != (got == "") {
			t.Errorf("%q %s, want %q", message, got, want)
		}
	}
}

func TestAProjectsOwnCommitStyleWins(t *testing.T) {
	plain, typed := []git.Commit{{Subject: "Guard the cart"}}, []git.Commit{{Subject: "fix: guard the cart"}}
	if styleOf(plain) != conventionalStyle || styleOf(slices.Concat(slices.Repeat(plain, 3), slices.Repeat(typed, 3))) != conventionalStyle {
		t.Error("a short or a mixed history has a style of its own")
	}
	own := styleOf(slices.Repeat(plain, 5))
	if got := own.message(schemas.Execution{CommitMessage: "Guard it"}, assignment{}); got != "Guard it" || own.fault("Guarded it.", "Signed-off-by: me") != "" {
		t.Errorf("the lead commits as %q, or finds fault", got)
	}
	if own.fault("Guard it", "Generated with Claude") == "" {
		t.Error("an AI may be credited")
	}
}

func TestATestAndTheCodeThatMakesItPassShareOneCommit(t *testing.T) {
	stage := plantest.Plan(1).Stages[0]
	test, code := ledger.Commit{Files: stage.Steps[0].Files}, ledger.Commit{Files: []string{"cart.go"}}
	both := ledger.Commit{Files: slices.Concat(test.Files, code.Files)}
	for apart, commits := range [][]ledger.Commit{{both, test}, {test, code}} {
		if got := testsApart(stage, commits); len(got) != apart {
			t.Errorf("of %v, %v are apart", commits, got)
		}
	}
}
