package implementation

import (
	"slices"
	"testing"

	"okstra/schemas"
)

const diffWithPlaceholders = `diff --git a/TODO.md b/TODO.md
--- a/TODO.md
+++ b/TODO.md
@@ -1,2 +1,3 @@
 TODO: was there
-  // FIXME: moved
+a todo list
+++ TBD, in a line that looks like a header
diff --git a/my cart.go b/my cart.go
--- a/my cart.go	
+++ b/my cart.go	
@@ -0,0 +1,2 @@
+// FIXME: moved
+	panic("not implemented")
`

func TestOnlyNewPlaceholdersAreListed(t *testing.T) {
	want := []string{"TODO.md: ++ TBD, in a line that looks like a header", `my cart.go: panic("not implemented")`}
	if got := placeholders(diffWithPlaceholders); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzPlaceholders(f *testing.F) {
	for _, seed := range []string{diffWithPlaceholders, "", "\n", "+", "diff --git \n+++ \n@@\n+TODO"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, diff string) {
		if found := placeholders(diff); len(found) > mostPlaceholders {
			t.Errorf("%d are listed", len(found))
		}
	})
}

func TestTheLeadCommitsInConventionalForm(t *testing.T) {
	job := assignment{Stage: schemas.Stage{Title: "guard the cart"}}
	for given, want := range map[string]string{
		"fix(cart)!: refuse it\n\nWhy.":        "fix(cart)!: refuse it\n\nWhy.",
		"fix: it\n\nCo-Authored-By: Claude <>": "fix: it",
		"Fixed it":                             "feat: guard the cart",
		"fix: see .okstra/tasks/shop/id":       "feat: guard the cart",
		"":                                     "feat: guard the cart",
	} {
		if got := conventionalStyle.message(schemas.Execution{CommitMessage: given}, job); got != want {
			t.Errorf("%q gave %q, want %q", given, got, want)
		}
	}
}
