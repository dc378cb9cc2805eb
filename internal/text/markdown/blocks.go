package markdown

import (
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// A mark is what goldmark made of one line.
type mark struct {
	level                  uint8
	code, fence, continues bool
}

var htmlBlocks = parser.NewHTMLBlockParser()

// marksOf parses blocks alone. Indented code is not among them, since people indent what they type.
func marksOf(source string, more ...parser.BlockParser) []mark {
	marks := make([]mark, strings.Count(source, "\n")+1)
	var blocks []util.PrioritizedValue
	for i, p := range append(more, parser.NewSetextHeadingParser(), parser.NewThematicBreakParser(), parser.NewListParser(), parser.NewListItemParser(),
		parser.NewATXHeadingParser(), parser.NewFencedCodeBlockParser(), parser.NewBlockquoteParser(), parser.NewParagraphParser()) {
		blocks = append(blocks, util.Prioritized(marker{p, marks}, i))
	}
	pasted := strings.ReplaceAll(source, "\u00A0", " ")
	parser.NewParser(parser.WithBlockParsers(blocks...)).Parse(text.NewReader([]byte(pasted)))
	return marks
}

// A marker notes the lines that a block parser takes, since the tree does not keep those of fences and underlines.
type marker struct {
	parser.BlockParser
	marks []mark
}

// deepest bounds nesting, which costs time by its square.
const deepest = 32

func (m marker) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) > deepest && parent.Kind() != ast.KindList {
		return nil, parser.NoChildren
	}
	line, _ := reader.Position()
	words, _ := reader.PeekLine()
	node, state := m.BlockParser.Open(parent, reader, pc)
	switch n := node.(type) {
	case *ast.FencedCodeBlock:
		m.marks[line] = mark{code: true, fence: true, continues: true}
	case *ast.Heading:
		if state&parser.RequireParagraph == 0 {
			m.marks[line].level = uint8(n.Level)
		} else if parent.Kind() == ast.KindDocument && len(strings.TrimSpace(string(words))) > 1 { // a lone dash is an empty item
			m.marks[line-1] = mark{level: uint8(n.Level), continues: true}
		}
	}
	return node, state
}

func (m marker) Continue(node ast.Node, reader text.Reader, pc parser.Context) parser.State {
	line, _ := reader.Position()
	if pc.LastOpenedBlock().Node.Kind() == ast.KindFencedCodeBlock {
		// Code that was pasted into an item lacks its indent. To end the item there would turn the closing fence into an opening one.
		words, _ := reader.PeekLine()
		indent, _ := util.IndentWidth(words, reader.LineOffset())
		if item, isItem := node.(*ast.ListItem); node.Kind() == ast.KindList || (isItem && indent < item.Offset) {
			return parser.Continue | parser.HasChildren
		}
	}
	state := m.BlockParser.Continue(node, reader, pc)
	if node.Kind() == ast.KindFencedCodeBlock {
		open := state&parser.Continue != 0
		m.marks[line] = mark{code: true, fence: !open, continues: open}
	}
	return state
}
