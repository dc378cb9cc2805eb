package report

import (
	"bytes"
	"fmt"
	"strings"

	"okstra/internal/lang"
	"okstra/internal/report/page"
	"okstra/internal/text"
	"okstra/schemas"
)

// Markdown returns r as Markdown with English labels.
func Markdown(r schemas.Report) []byte { return Reader{}.Markdown(r) }

// Markdown returns r as Markdown.
func (rd Reader) Markdown(r schemas.Report) []byte { return rd.Lay(r).Markdown() }

// Markdown returns d as GitHub-flavoured Markdown, in which no text of a worker or a brief is markup.
func (d Document) Markdown() []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "# %s\n\n%s\n", inline(text.Line(d.title)), paragraphs(d.byline, ""))
	for _, part := range d.parts {
		level := "##"
		if part.kind == kindEntry {
			level = "###"
		}
		fmt.Fprintf(&out, "\n%s %s\n", level, inline(text.Line(part.Title)))
		for _, block := range part.Blocks {
			if caption := text.Line(block.Caption); caption != "" {
				fmt.Fprintf(&out, "\n**%s**\n", inline(caption))
			}
			fmt.Fprintf(&out, "\n%s\n", markdownBlock(block, d.language))
		}
	}
	return out.Bytes()
}

func markdownBlock(b schemas.Block, language lang.Language) string {
	switch {
	case b.Text != "":
		return paragraphs(b.Text, "")
	case b.Code != "":
		code, fence := cleanCode(b.Code), "```"
		for strings.Contains(code, fence) {
			fence += fence
		}
		return fence + "text\n" + code + "\n" + fence
	case len(b.Items) > 0:
		return bullets(b.Items)
	case len(b.Graph) > 0:
		return bullets(each(b.Graph, func(n schemas.Node) string { return join(": ", n.ID, page.Describe(n, language)) }))
	default:
		return markdownTable(page.Tidy(b.Table))
	}
}

// cleanCode is [text.Clean] for a file, where tabs can stay.
func cleanCode(code string) string {
	return strings.TrimRight(strings.Join(each(strings.Split(code, "\t"), text.Clean), "\t"), "\n")
}

func bullets(items []string) string {
	return strings.Join(each(items, func(item string) string { return "- " + paragraphs(item, "  ") }), "\n")
}

func markdownTable(t schemas.Table) string {
	if page.Headless(t) {
		return bullets(each(t.Rows, func(row []string) string { return join(": ", row...) }))
	}
	row := func(cells []string) string {
		return "| " + strings.Join(each(cells, func(cell string) string {
			return strings.ReplaceAll(inline(text.Line(strings.ReplaceAll(cell, "\n", dot))), "|", `\|`)
		}), " | ") + " |"
	}
	return row(t.Head) + "\n" + strings.Repeat("|---", len(t.Head)) + "|\n" + strings.Join(each(t.Rows, row), "\n")
}
