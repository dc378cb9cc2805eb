package brief

import (
	"bytes"
	"crypto/rand"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

const sample = `---
reporter-confirmations: partial
owner: web
---
# Checkout returns 500 — 장바구니

- intent-check: is an empty cart an error?
- intent-check: do guests count? [CONFIRMED 2026-01-05 → yes]
1. **Conversion-Block:** which region?
   The log does not say.
2. intent-check: all currencies?
   [CONFIRMED by mail]
- [ ] ` + "`intent-check`" + `: keep the old URL?

| id | question | state |
|---|---|---|
| 1 | intent-check: mobile too? | |
| 2 | conversion-block: since when? | [CONFIRMED 2026-01-06] |

* terminology: cart or basket
adr-candidate: store carts on the server

~~~md
- intent-check: only an example
~~~
The words intent-check: in a sentence are prose.
`

func TestABriefAsPeopleSaveIt(t *testing.T) {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(sample, "\n", "\r\n"))
	const title = "# Checkout returns 500 — 장바구니\n"
	titleAbove := title + "\n" + strings.Replace(sample, title, "", 1)
	otherCase := strings.Replace(sample, "reporter-confirmations: partial", "Reporter_Confirmations: PARTIAL", 1)
	fenced, frontFenced := "```md\n"+sample+"```\n", "```yaml\n"+strings.Replace(sample, title, "```\n"+title, 1)
	for saved, text := range map[string]string{
		sample: sample, "\uFEFF" + sample: sample, utf16: sample, titleAbove: titleAbove, otherCase: otherCase, fenced: fenced, frontFenced: frontFenced,
	} {
		got, err := Read(strings.NewReader(saved), "brief.md")
		want := Brief{
			Text: text, Title: "Checkout returns 500 — 장바구니", Confirmations: Partial,
			ADRCandidates: []string{"store carts on the server"},
		}
		open := []string{
			"intent-check: is an empty cart an error?", "conversion-block: which region? The log does not say.",
			"intent-check: keep the old URL?", "intent-check: mobile too?", "terminology: cart or basket",
		}
		if diff := cmp.Diff(want, got, cmpopts.IgnoreFields(want, "Rows", "Fields")) + cmp.Diff(open, asked(got, "")); err != nil || diff != "" {
			t.Errorf("%.40q: %v\n%s", saved, err, diff)
		}
	}
}

var titles = map[string]string{
	"checkout fails":                                            "checkout fails",
	"fails --- always":                                          "fails --- always",
	"---\nit fails: always: here\n---\nmore":                    "it fails: always: here",
	"---\nit fails":                                             "it fails",
	"It fails\n---\nsee: the log\n---":                          "It fails",
	"--- a/x\n+++ b/x":                                          "--- a/x",
	"---\ntitle: Given\n---\n# Heading":                         "Given",
	"---\nowner: web\n---\n## C# \x1b[31mbug":                   "C# bug",
	"Docs\n```\n---\nreporter-confirmations: pending\n---\n```": "Docs",
	strings.Repeat("한", 200):                                    strings.Repeat("한", 99) + "…",
}

func TestProseIsNotBrokenFrontMatter(t *testing.T) {
	for source, title := range titles {
		got, err := Parse(source)
		if diff := cmp.Diff(Brief{Text: source, Title: title}, got, cmpopts.IgnoreFields(got, "Fields")); err != nil || diff != "" {
			t.Errorf("%q: %v\n%s", source, err, diff)
		}
	}
}

var faults = map[string]string{
	" \n\t":                "b.md: the brief is empty",
	"---\nowner: web\n---": "b.md: the brief is empty",
	"x\n\xc0\xe5":          "b.md: line 2: is not UTF-8",
	"# T\n\n---\nreporter-confirmations: maybe\n---":                              `line 4: reporter-confirmations is "maybe"`,
	"---\nreporter-confirmation: pending\n---\nx":                                 `line 2: unknown key "reporter-confirmation"; did you mean`,
	"---\nreporter-confirmations: pending\nx":                                     "line 1: the front matter is not closed",
	"---\nreporter-confirmations:pending\n---\nx":                                 "line 2: the front matter is not a list of keys",
	"---\nreporter-confirmations: pending\ntitle: a: b\n---\nx":                   "line 3: not valid YAML",
	"---\nreporter-confirmations: pending\nReporter-Confirmations: complete\n---": "line 3: reporter-confirmations is given twice",
}

func TestFaultsNameLineAndCause(t *testing.T) {
	for source, want := range faults {
		if _, err := Read(strings.NewReader(source), "b.md"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", source, err, want)
		}
		if _, err := Parse(source); err == nil {
			t.Errorf("%q passes when it is typed", source)
		}
	}
}

func TestSize(t *testing.T) {
	large := strings.Repeat("a line from a log | with cells\n", 2<<20/30)
	if b, err := Read(strings.NewReader(large), "large"); err != nil || b.Text != large {
		t.Errorf("2 MB: %v", err)
	}
	if _, err := Parse(strings.Repeat("- terminology: cart\n", maxQuestions+1)); err == nil || !strings.Contains(err.Error(), "101 rows") {
		t.Errorf("too many questions: %v", err)
	}
	if _, err := Read(rand.Reader, "endless"); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("endless input: %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(sample))
	for _, seeds := range []map[string]string{titles, faults} {
		for source := range seeds {
			f.Add([]byte(source))
		}
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		first, err := Read(bytes.NewReader(saved), "b.md")
		if err != nil {
			return
		}
		again, err := Parse(first.Text)
		if diff := cmp.Diff(first, again); err != nil || diff != "" || first.Title == "" {
			t.Errorf("%v\n%s", err, diff)
		}
	})
}
