package publish

import (
	"slices"
	"strings"
	"testing"
)

var someParts = []part{{"Summary", aboutSummary, "It adds up."}, {"Verification", aboutTests, "- passed"}, {"Conditions", nil, "- migrate"}}

const someTemplate = "\ufeff## What does it do?\r\n## Type of change\r\n- [ ] Bug fix\r\n## How was it tested?\r\n"

func TestATemplateIsFilledWhereItsHeadingsFit(t *testing.T) {
	body, unfilled := fill(someTemplate, someParts)
	want := "## What does it do?\n\nIt adds up.\n## Type of change\n- [ ] Bug fix\n## How was it tested?\n\n- passed\n\n## Conditions\n\n- migrate"
	if body != want || !slices.Equal(unfilled, []string{"Type of change", "[ ] Bug fix"}) {
		t.Errorf("unfilled are %q, in:\n%s", unfilled, body)
	}
}

func TestATemplateWithNoHeadingGoesLast(t *testing.T) {
	const template = "<!-- Describe the change. -->\n- [ ] I added a test"
	if body, _ := fill(template, someParts[:1]); body != "## Summary\n\nIt adds up.\n\n"+template {
		t.Errorf("the text is:\n%s", body)
	}
}

func FuzzNoPartIsLost(f *testing.F) {
	for _, seed := range []string{someTemplate, "", "# Summary\n# Summary", "#"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, template string) {
		body, _ := fill(template, someParts)
		for _, p := range someParts {
			if !strings.Contains(body, p.body) {
				t.Errorf("%s is missing from:\n%s", p.heading, body)
			}
		}
	})
}
