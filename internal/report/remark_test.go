package report_test

import (
	"flag"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"okstra/internal/report"
)

func TestRemark(t *testing.T) {
	for words, want := range map[string]string{
		"call `a_b(*p)` or *p":    "call `a_b(*p)` or \\*p",
		"ask @dana, `@decorator`": "ask @&#8203;dana, `@decorator`",
		"one ` <img src=x>":       "one \\` &lt;img src=x>",
		"# Title\n\n[a](b)":       "\\# Title\n\n\\[a]\\(b)",
		"`a` <!-- b":              "`a` &lt;!-- b",
		"a\\`<b>`":                "a\\\\`<b>`",
		"Fixes: o/p#1, as in #2":  "Fixes: (see o/p#1), as in #2",
		"fixes\n- #1":             "fixes\n- (see #1)",
		"* one\n* [x] two":        "- one\n- \\[x] two",
		"~~~py\n  @a ```\n":       "````\n  @a ```\n````",
	} {
		if got := report.Remark(words); got != want {
			t.Errorf("Remark(%q) = %q, want %q", words, got, want)
		}
	}
}

func TestCommitMessage(t *testing.T) {
	for message, want := range map[string]string{
		"fix: a\n\nCloses #1, @org/all\n":          "fix: a\n\nCloses (see #1), `@org/all`\n",
		"use `@types/node`\n\nBy: A <a@b.example>": "use `@types/node`\n\nBy: A <a@b.example>",
		"a ` and @b": "a ` and `@b`",
	} {
		if got := report.CommitMessage(message); got != want || report.CommitMessage(got) != got {
			t.Errorf("%q became %q, and then %q", message, got, report.CommitMessage(got))
		}
	}
}

func TestHeadline(t *testing.T) {
	for words, want := range map[string]string{
		"fix: total an_empty *cart*":      "fix: total an_empty *cart*",
		"fix #3 for\n@org/all and `@b`":   "fix (see #3) for `@org/all` and `@b`",
		"closes GH-3, mail a@example.com": "closes (see GH-3), mail a@example.com",
	} {
		if got := report.Headline(words); got != want {
			t.Errorf("Headline(%q) = %q, want %q", words, got, want)
		}
	}
}

func TestARemarkAsDrawnClosesMentionsAndHidesNothing(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := rapid.SampledFrom([]string{
		"canary", "canary", " ", " ", "\n", "\n", "\n\n", "    ", "\t", "\r", "\u00A0", "\u200B", "`", "``", "```", "~~~", "\\", "*", "_", "- ", "1. ", "> ", "# ", "|", "---", ":",
		"<!--", "-->", "<details>", "<pre>", "<a title='", "<?", "<", ">", "[", "]", "](", ")", "![", "[a]: ", "[^a]: ", "@dana", "@org/all", "&#64;dana", "&commat;dana",
		"fixes", "Closes ", "resolved: ", "#1", "o/p#1", "GH-1", "&#35;1", "https://git.example/o/p/issues/1", "www.git.example",
	})
	drawer := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(renderer.WithUnsafe()))
	code, harmless := regexp.MustCompile(`(?s)<code>.*?</code>`), regexp.MustCompile(`</?(?:p|ul|li|pre|code|del|br)>`)
	acts := regexp.MustCompile(`(?i)\B@\w|\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s*(?:(?:\w+/\w+)?#\d|GH-\d|https://git.example/o/p/issues/\d)`)
	rapid.Check(t, func(t *rapid.T) {
		for _, drawn := range rapid.SliceOfN(rapid.SliceOfN(pieces, 1, 24), 20, 20).Draw(t, "words") {
			words := strings.Join(drawn, "")
			var page strings.Builder
			if err := drawer.Convert([]byte(report.Remark(words)+"\n\n## Checks\n"), &page); err != nil {
				t.Fatal(err)
			}
			body, kept := strings.CutSuffix(page.String(), "<h2>Checks</h2>\n")
			prose := harmless.ReplaceAllString(code.ReplaceAllString(body, "()"), "")
			if !kept || strings.Contains(prose, "<") || acts.MatchString(html.UnescapeString(prose)) {
				t.Fatalf("%q is drawn as %q", words, page.String())
			}
		}
	})
}
