package markdown_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"okstra/internal/text/markdown"
)

// sketch has a letter for each line: a heading's level and title, f for a fence, c for code, t for text, and _ for nothing.
func sketch(lines []markdown.Line) string {
	var all []string
	for _, l := range lines {
		switch {
		case l.Level > 0:
			all = append(all, fmt.Sprint(l.Level, l.Title))
		case l.Fence:
			all = append(all, "f")
		case l.Code:
			all = append(all, "c")
		case l.Text != "":
			all = append(all, "t")
		default:
			all = append(all, "_")
		}
	}
	return strings.Join(all, " ")
}

func TestWhatEachLineIs(t *testing.T) {
	for source, want := range map[string]string{
		"# A #\n  ##\u00A0C#\n#tag\n####### no":      "1A 2C# t t",
		"A\n===\ntext\n\nB\n--\n\n---":               "1A t t _ 2B t _ t",
		"Steps\n-\n- a\n---":                         "t t t t",
		"> # quoted\n- # listed\n\n      # indented": "t t _ t",
		"````md\n```\n# a\n```\n````\n# b":           "f c c c f 1b",
		"~~~\n# a\n\n```":                            "f c c c",
		"```a``` is inline\n# b":                     "t 1b",
		"1. a\n   - b\n     ```\n     # c\n     ```": "t t f c f",
		"- ```\n  # a\n  ```\n# b":                   "f c f 1b",
		"1. log:\n   ```\n# a\n- b\n   ```\n# c":     "t f c c f 1c",
		"> ```\n> a\n\n# b":                          "f c _ 1b",
		"<!-- never closed\n# a":                     "t 1a",
	} {
		if got := sketch(slices.Collect(markdown.Lines(source))); got != want {
			t.Errorf("%q is %q, want %q", source, got, want)
		}
	}
}

func TestAReaderSeesNoComment(t *testing.T) {
	for source, want := range map[string]string{
		"<!--\n# a\n```\n-->\n# b <!-- c -->": "_ _ _ _ 1b",
		"```\n<!--\n```\n# a":                 "f c f 1a",
		"`<!--`\n# a\n[//]: # (b)":            "t 1a _",
	} {
		if got := sketch(markdown.Seen(source)); got != want {
			t.Errorf("%q is %q, want %q", source, got, want)
		}
	}
}

func TestCommentsAreDroppedButForThoseInCode(t *testing.T) {
	const template = "<!--\nThanks!\n-->\n## Summary <!-- short -->\n  <!-- a --> <!-- b -->\nUse `<!-- x -->`.\n```html\n<!-- y -->\n```\n<!-- never closed\n"
	if got, want := markdown.WithoutComments(template), "## Summary \nUse `<!-- x -->`.\n```html\n<!-- y -->\n```\n"; got != want {
		t.Errorf("got %q", got)
	}
}

var pieces = []string{"\n", "\n", "\n", "a", " ", "   ", "\t", "\r", "\u00A0", "- ", "-", "1. ", "> ", "# ", "```", "~~~", "---", "===", "<!--", "-->", "<p>", "`"}

func everyLineIsKept(t rapid.TB, source string) {
	for _, lines := range [][]markdown.Line{slices.Collect(markdown.Lines(source)), markdown.Seen(source)} {
		var raw []string
		for i, l := range lines {
			if raw = append(raw, l.Raw); l.Number != i+1 || (l.Code && l.Level > 0) {
				t.Fatalf("line %d of %q is %+v", i+1, source, l)
			}
		}
		if got := strings.Join(raw, "\n"); got != source {
			t.Fatalf("%q came back as %q", source, got)
		}
	}
}

func TestEveryLineIsKept(t *testing.T) {
	_ = flag.Set("rapid.seed", "1") // the flag is rapid's own
	rapid.Check(t, func(t *rapid.T) {
		everyLineIsKept(t, strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), ""))
	})
}

func FuzzLines(f *testing.F) {
	f.Add(strings.Join(pieces, ""))
	f.Add("1. a\n   - ```\n\tb\n> c\n```\nd\n---\n")
	f.Fuzz(func(t *testing.T, source string) { everyLineIsKept(t, source) })
}

func BenchmarkLines(b *testing.B) {
	for name, piece := range map[string]string{
		"log": "a line from a log | with cells\n", "items": "- an item of a list\n", "blank": "\n", "nested": "- > ", "fences": "- ```\n",
	} {
		source := strings.Repeat(piece, 2<<20/len(piece))
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				for l := range markdown.Lines(source) {
					_ = l
				}
			}
		})
	}
}
