package questions

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/code/cite"
	"okstra/internal/secret"
	"okstra/schemas"
)

func TestWhatAWorkersQuestionIsWarnedOf(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "cart.go"), []byte("package shop\n\nvar total int\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for rule, c := range map[string]struct {
		change func(*schemas.Question)
		want   string
	}{
		"a checked line will do":                     {func(*schemas.Question) {}, ""},
		"so will why only a person can know":         {func(q *schemas.Question) { q.Checked, q.HumanOnly = "", "It is policy." }, ""},
		"it needs one of the two":                    {func(q *schemas.Question) { q.Checked = "the cart" }, "names no line"},
		"the line has to exist":                      {func(q *schemas.Question) { q.Checked = "cart.go:40" }, "checked cart.go:40, which is not"},
		"it needs a recommendation":                  {func(q *schemas.Question) { q.Recommended = " " }, "lacks a recommendation"},
		"the recommendation needs its reason":        {func(q *schemas.Question) { q.Why = "" }, "lacks a recommendation"},
		"an outside permission is never a question":  {func(q *schemas.Question) { q.Statement = "Do you have production database access?" }, "outside permission"},
		"the product's permissions are a fair topic": {func(q *schemas.Question) { q.Statement = "Do guests have access to the cart?" }, ""},
	} {
		t.Run(rule, func(t *testing.T) {
			q := schemas.Question{Statement: "Round up?", Checked: "`cart.go:3-4` has no rule", Recommended: "No", Why: "It is simpler."}
			c.change(&q)
			got := Lacks(q, cite.In(dir, "", secret.Scanner{}))
			if len(got) != min(len(c.want), 1) || !strings.Contains(strings.Join(got, ""), c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}
