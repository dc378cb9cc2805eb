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

func TestAHeadingGetsWhatItAsksFor(t *testing.T) {
	const template = "## Describe the tests that you ran\n## Checklist: what did you test?\n## Describe the change\n## Licence\nI agree."
	want := "## Describe the tests that you ran\n\n- passed\n\n## Checklist: what did you test?\n## Describe the change\n\nIt adds up.\n\n## Licence\nI agree."
	if body := fill(template, someParts[:2]); body != want {
		t.Errorf("the text is:\n%s", body)
	}
}

func TestWhichTemplateIsTaken(t *testing.T) {
	const in = ".github/PULL_REQUEST_TEMPLATE/"
	for _, c := range []struct {
		files    []string
		mendsBug bool
		want     string
	}{
		{[]string{"docs/pull_request_template.md", ".github/Pull_Request_Template.txt", in + "bugfix.md"}, true, ".github/Pull_Request_Template.txt"},
		{[]string{in + "release.md", in + "feature.md", in + "bugfix.md"}, true, in + "bugfix.md"},
		{[]string{in + "release.md", in + "feature.md", in + "bugfix.md"}, false, in + "feature.md"},
		{[]string{in + "release.md", in + "default.md"}, true, in + "default.md"},
		{[]string{".gitlab/issue_templates/Bug.md", ".gitlab/merge_request_templates/Default.md"}, true, ".gitlab/merge_request_templates/Default.md"},
		{[]string{"README.md", in + "ours.md"}, true, in + "ours.md"},
		{[]string{in + "release.md", in + "translation.md", "vendor/pull_request_template.md"}, true, ""},
	} {
		if got := templateAmong(c.files, c.mendsBug); got != c.want {
			t.Errorf("of other files, %q is taken, and not %q", got, c.want)
		}
	}
}
