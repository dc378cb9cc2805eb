package report

import (
	"slices"
	"strings"

	"okstra/internal/lang"
	"okstra/schemas"
)

// A Document is a report that has been laid out, and not yet drawn in any format.
type Document struct {
	language      lang.Language
	title, byline string
	parts         []part
}

// Reworded returns d with each of its texts put through reword. Code, and the line that names the run, stay.
func (d Document) Reworded(reword func(string) string) Document {
	d.title = reword(d.title)
	d.parts = each(d.parts, func(p part) part {
		p.Section = rewordSection(p.Section, reword)
		return p
	})
	return d
}

func rewordSection(s schemas.Section, reword func(string) string) schemas.Section {
	return schemas.Section{Title: reword(s.Title), Blocks: rewordBlocks(s.Blocks, reword)}
}

func rewordBlocks(blocks []schemas.Block, reword func(string) string) []schemas.Block {
	return each(blocks, func(b schemas.Block) schemas.Block { return rewordBlock(b, reword) })
}

func rewordBlock(b schemas.Block, reword func(string) string) schemas.Block {
	unlessBlank := func(s string) string {
		if strings.TrimSpace(s) == "" {
			return s
		}
		return reword(s)
	}
	all := func(texts []string) []string { return each(texts, unlessBlank) }
	b.Caption, b.Text, b.Items = unlessBlank(b.Caption), unlessBlank(b.Text), all(b.Items)
	if b.Table != nil {
		b.Table = schemas.NewTable(all(b.Table.Head), b.Table.Rows, all)
	}
	b.Graph = slices.Clone(b.Graph)
	for i, node := range b.Graph {
		b.Graph[i].Label = unlessBlank(node.Label)
	}
	return b
}
