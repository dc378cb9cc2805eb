package publish

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/forge"
	"okstra/internal/text"
)

func TestTheSelfCheckPointsByLine(t *testing.T) {
	const told = "Total an empty cart\n\nAn empty cart gave a 500, and now costs nothing.\n"
	d := draft{
		Template: "## Why\nSay why.\n\nAnd for whom.\n<!-- TODO: hidden -->\n- [ ] Docs (if any)\n- [ ] Tests\n  Run them all.\n",
		TODOs:    todosOf("+++ b/cart.go\n+// TODO: cache the total\n-// TODO: drop this\n // TODO: old one\n"),
	}
	for name, c := range map[string]struct {
		words string
		want  []string
	}{
		"a finished text has no gap":                {told + "## Why\nShops asked.\n- [x] Tests", nil},
		"template text left over":                   {told + "## Why\nSay why.\n\nAnd for whom.", []string{"Line 5-7 (Why) is the template's own text: Say why."}},
		"a comment is seen by nobody":               {told + "<!-- TODO: hidden\n## Empty\n- [ ] box -->\n[//]: # \"TODO\"", nil},
		"a TODO that is not the diff's":             {told + "TODO: write this", []string{"Line 4 has a TODO that is not the diff's: TODO: write this"}},
		"a TODO that the diff only removes":         {told + "TODO: drop this", []string{"Line 4 has a TODO that is not the diff's: TODO: drop this"}},
		"a TODO in the title":                       {"TODO " + told, []string{"Line 1 has a TODO that is not the diff's: TODO Total an empty cart"}},
		"a TODO that quotes the diff":               {told + "It leaves `TODO: cache the total`.", nil},
		"a TODO in a file that gets one":            {told + "- cart.go:4 has a new TODO", nil},
		"unticked boxes with no reason":             {told + "- [ ] Docs (if any)\n- [ ] Tests", []string{"Line 4-5 is unticked, with no reason: - [ ] Docs (if any)"}},
		"an unticked box with a reason after it":    {told + "- [ ] Tests only the docs change", nil},
		"an unticked box with a reason beneath":     {told + "- [ ] Tests\n  Only the docs change.", nil},
		"an own box with a reason":                  {told + "- [ ] Screenshots: it has no screen", nil},
		"the template's note on a box is no reason": {told + "- [ ] Tests\n  Run them all.", []string{"Line 4 is unticked, with no reason: - [ ] Tests", "Line 5 is the template's own text: Run them all."}},
		"an empty section":                          {told + "## Why\n<!-- say -->\n-\n## Note\n```note\n\n```", []string{"Line 4 starts an empty section: Why", "Line 7 starts an empty section: Note"}},
		"a section of sections is not empty":        {told + "## Why\n### For shops\nThey asked.", nil},
		"a body too thin":                           {"Fix\n\nFixes it.\n## Checks\nEvery one of the commands passed.", []string{"Line 3 starts a body too thin to say what changed or why."}},
		"no body at all":                            {"Fix", []string{"Line 2 starts a body too thin to say what changed or why."}},
		"a short body in Korean":                    {"고침\n\n빈 장바구니의 합계를 구할 때 나던 오류를 고쳤습니다.", nil},
	} {
		if got := (Proposal{draft: d}).SelfCheck(c.words); !slices.Equal(got, c.want) {
			t.Errorf("%s: %q", name, got)
		}
	}
	if got := (Proposal{Open: &forge.PR{}}).SelfCheck("Fix"); got != nil {
		t.Errorf("an open pull request keeps its own text, yet: %q", got)
	}
}

func TestAGapQuotesTheLineThatItPointsAt(t *testing.T) {
	pieces := rapid.SliceOf(rapid.SampledFrom([]string{"\n", "\n", "## A", "**B**", "- [ ] c", "TODO", "<!--", "-->", "```", "`", "---", " ", "d"}))
	rapid.Check(t, func(t *rapid.T) {
		template := strings.Join(pieces.Draw(t, "template"), "")
		words := "Title\n\n" + fill(template, someParts)
		lines := linesOf(words)
		for _, g := range (draft{Template: template}).gaps(words) {
			if g.kind != thinBody && !strings.Contains(text.Line(lines[g.from-1].Text), text.Line(g.words)) {
				t.Fatalf("%v, in:\n%s", g, words)
			}
		}
	})
}

func TestGapsInTheTextAreCountedOnlyWhereThatSavesALine(t *testing.T) {
	for gaps, want := range map[string]string{"a b c": "a b c", "a b c d": "a b c d", "a b c d e": "a b c There are 2 more such places."} {
		if got := strings.Join(firstGaps(strings.Fields(gaps))[1:], " "); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
