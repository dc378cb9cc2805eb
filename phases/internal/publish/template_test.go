package publish

import (
	"strings"
	"testing"
)

var someParts = []part{{"Summary", aboutSummary, "It adds up."}, {"Verification", aboutTests, "- passed"}, {"Conditions", nil, "- migrate"}}

const someTemplate = "\ufeff## What does it do?\r\n## Type of change\r\n- [ ] Bug fix\r\n## How was it tested?\r\n"

func TestATemplateIsFilledWhereItsHeadingsFit(t *testing.T) {
	body := fill(someTemplate, someParts)
	want := "## What does it do?\n\nIt adds up.\n\n## Type of change\n- [ ] Bug fix\n## How was it tested?\n\n- passed\n\n## Conditions\n\n- migrate"
	if body != want {
		t.Errorf("the text is:\n%s", body)
	}
}

func TestATemplateWithNoHeadingGoesLast(t *testing.T) {
	const template = "<!-- Describe the change. -->\n- [ ] I added a test"
	if body := fill(template, someParts[:1]); body != "## Summary\n\nIt adds up.\n\n"+template {
		t.Errorf("the text is:\n%s", body)
	}
}

func TestAPartGoesUnderAHeadingThatAReaderSees(t *testing.T) {
	for name, c := range map[string]struct{ template, want string }{
		"in bold":                     {"**What type of PR is this?**\n\n**What this PR does**:", "does**:\n\nIt adds up."},
		"underlined":                  {"Description\n-----------\nSay it.", "-----\n\nIt adds up.\n\nSay it."},
		"after a number or picture":   {"### 📝 1. Why is it needed?", "needed?\n\nIt adds up."},
		"not in a comment":            {"## Notes\n<!--\n## Summary\n-->", "-->\n\n## Summary\n\nIt adds up."},
		"not in code":                 {"## Notes\n```sh\n# summary\n```", "```\n\n## Summary\n\nIt adds up."},
		"after the heading's comment": {"## Summary <!-- one\ntwo -->", "two -->\n\nIt adds up."},
	} {
		if body := fill(c.template, someParts[:1]); !strings.HasSuffix(body, c.want) {
			t.Errorf("%s:\n%s", name, body)
		}
	}
}

func FuzzNoPartIsLost(f *testing.F) {
	for _, seed := range []string{someTemplate, "", "# Summary\n# Summary", "#", "# Summary <!--\nnever closed", "Summary\n---"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, template string) {
		body := fill(template, someParts)
		for _, p := range someParts {
			if !strings.Contains(body, p.body) {
				t.Errorf("%s is missing from:\n%s", p.heading, body)
			}
		}
	})
}
