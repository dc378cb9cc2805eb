package report

import (
	"bytes"
	"html"
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"pgregory.net/rapid"

	"okstra/internal/text"
	"okstra/schemas"
)

var hostile = []string{
	"<script>alert(1)</script>", "\x1b[31m", "\x1b]0;title\a", "|", "a | b\n---|---", "`code`", "```", "~~~", "[a](b)", "![a](b)",
	"[a]: b", "[a]", "[^1]", "https://example.com", "www.example.com", "a@example.com", "<a@b.c>", "# ", "#", "\n", "\n\n", " ", "    ",
	"- ", "-", "+ ", "1. ", "2)", "> ", "=", "---", ":", "*", "**", "_", "__", "~", "\\", "&amp;", "&#60;", "<!--", "[ ] ", "word", "한글",
}

// saying returns a report that has s in a heading, a paragraph, a list, a cell, a caption and code.
func saying(s string) schemas.Report {
	return schemas.Report{
		Title: s, Brief: s, Notices: []string{s},
		Findings: []schemas.Finding{{
			ID: "F-001", Title: s, Detail: s, Votes: []schemas.Vote{{Worker: "w", Verdict: schemas.Disagree, Reason: s}},
			Evidence: []schemas.Evidence{{Citation: schemas.Citation{Path: s, Quote: s}}},
		}},
		Conclusion: schemas.Conclusion{Summary: s, Sections: []schemas.Section{{Title: s, Blocks: []schemas.Block{
			{Caption: s, Items: []string{s, s}},
			{Table: &schemas.Table{Head: []string{s, "h"}, Rows: [][]string{{"c", s}}}},
			{Graph: []schemas.Node{{ID: "1", Label: s}}},
		}}}},
	}
}

var (
	tag = regexp.MustCompile(`<[^>]*>`)
	// Line breaks and paragraphs follow the text's own; no other element may.
	layoutTag = regexp.MustCompile(`</?(p|br)>`)
)

func rendered(t rapid.TB, r schemas.Report) string {
	var out bytes.Buffer
	parser := goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := parser.Convert(Markdown(r), &out); err != nil {
		t.Fatal(err)
	}
	return layoutTag.ReplaceAllString(out.String(), "")
}

func elements(page string) string { return strings.Join(tag.FindAllString(page, -1), "") }

func ink(s string) string { return strings.NewReplacer(" ", "", "\n", "", "·", "").Replace(s) }

func visible(page string) string { return ink(html.UnescapeString(tag.ReplaceAllString(page, ""))) }

func TestNoTextIsMarkupInMarkdown(t *testing.T) {
	const harmless = "HARMLESS"
	plain := rendered(t, saying(harmless))
	rapid.Check(t, func(t *rapid.T) {
		s := strings.Join(rapid.SliceOfN(rapid.SampledFrom(hostile), 1, 6).Draw(t, "pieces"), "")
		if text.Line(s) == "" {
			t.Skip()
		}
		got := rendered(t, saying(s))
		if elements(got) != elements(plain) || visible(got) != strings.ReplaceAll(visible(plain), harmless, ink(text.Clean(s))) {
			t.Fatalf("%q is not plain text in:\n%s", s, got)
		}
	})
}

func TestNoTextIsMarkupInHTMLOrATerminal(t *testing.T) {
	r := saying("<script>alert(1)</script> \x1b[31m| \"><img src=x> \x1b]8;;x\a\u202e")
	r.Language, r.Timeline = r.Title, []schemas.Span{{Worker: r.Title, Reason: r.Title}}
	page, err := (Reader{}).HTML(r)
	if err != nil {
		t.Fatal(err)
	}
	if bytes.Contains(page, []byte("<script")) || bytes.Contains(page, []byte("<img")) || !bytes.Contains(page, []byte("&lt;script&gt;alert(1)")) {
		t.Errorf("markup got through, or its text did not:\n%s", page)
	}
	for _, output := range []string{string(page), string(Markdown(r)), (Reader{}).Text(r, 80)} {
		if strings.ContainsAny(output, "\x1b\a\u202e") {
			t.Errorf("a control character got through: %q", output)
		}
	}
}

func TestOrdinaryProseIsNotEscaped(t *testing.T) {
	for _, prose := range []string{
		"In auth/session.go:88, user_id is nil (see #12) - so it fails!", "items[0] when n < 1 && m <= 2 * k || ok", "--force is ~3 times slower",
		`C:\temp, "quoted", 1.5 s, R&D, @team, a -> b`, "#12 비어_있는 장바구니: 100%",
	} {
		if got := paragraphs(prose, ""); got != prose {
			t.Errorf("%s became %s", prose, got)
		}
	}
}
