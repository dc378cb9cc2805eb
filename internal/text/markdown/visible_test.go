package markdown_test

import (
	"flag"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"okstra/internal/text/markdown"
)

func TestWhatIsVisible(t *testing.T) {
	for source, want := range map[string]struct {
		visible string
		hid     bool
	}{
		"a <!-- b\nc --> d":                         {"a  d", true},
		"a\n\n<!-- b\n\nc":                          {"a", true},
		"<div><!-- b\n\nc --> d":                    {"<div> d", true},
		"a \\`<!-- b -->\\`":                        {"a \\`\\`", true},
		"a\n\n[//]: # (b\nc)\n\nd":                  {"a\n\n\n\nd", true},
		"a <?b c?>":                                 {"a", true},
		"a\U000E0062\u200B":                         {"a", false},
		"```go b c\nd\n```":                         {"```go\nd\n```", false},
		`![b](x.png) [a](y "c")`:                    {"![](x.png) [a](y)", false},
		`<img alt="b" src="https://x/y" title='c'>`: {`<img src="https://x/y">`, false},
	} {
		if visible, hid := markdown.Visible(source); visible != want.visible || hid != want.hid {
			t.Errorf("%q shows %q, and hid %t", source, visible, hid)
		}
	}
	for _, source := range []string{"a `<!-- b -->`", "```\n<!-- b --> ![c](d)\n```", "a <!-- is not closed", "a\n\n    <!-- b -->", "[a][1]\n\n[1]: https://x/y", "a < b, List<T>"} {
		if visible, hid := markdown.Visible(source); visible != source || hid {
			t.Errorf("%q shows %q", source, visible)
		}
	}
}

func TestNoWordOfADrawnCommentIsVisible(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "\n\n", "    ", "`", "``", "```", "\\", "- ", "> ", "# ", "<!--", "<div>", "</div>", "*"})
	drawer := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))
	comment := regexp.MustCompile(`(?s)<!--.*?(-->|\z)`)
	rapid.Check(t, func(t *rapid.T) {
		around := func(label string) string { return strings.Join(rapid.SliceOfN(pieces, 0, 8).Draw(t, label), "") }
		source := around("before") + "<!--" + around("within") + "canary-->" + around("after")
		var page strings.Builder
		if err := drawer.Convert([]byte(source), &page); err != nil {
			t.Fatal(err)
		}
		if visible, _ := markdown.Visible(source); strings.Contains(visible, "canary") && !strings.Contains(comment.ReplaceAllString(page.String(), ""), "canary") {
			t.Fatalf("%q shows %q, and is drawn as %q", source, visible, page.String())
		}
	})
}

func BenchmarkVisibleTags(b *testing.B) {
	source := strings.Repeat("<b>", 20_000)
	for b.Loop() {
		markdown.Visible(source)
	}
}
