package markdown

import (
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	gmtext "github.com/yuin/goldmark/text"

	"okstra/internal/text"
)

var (
	// A browser draws no comment, no declaration and no attribute. One that is left open takes the rest with it.
	undrawnHTML = text.Pattern(`(?s)<!--.*?(?:-->|\z)|<[?!][^>]*>?|</?[a-zA-Z][\w-]*([\s/](?:"[^"]*"?|'[^']*'?|[^>])*|)`)
	plainSource = text.Pattern(`^ (?:src|href)="https?://[^\s"]+"$`)
	attribute   = text.Pattern(` [\w-]+="[^"]*"`)
	// So that "[1]: https://…" stays, since the text that refers to it needs it.
	plainLink = text.Pattern(`^\s*\[[\w-]{1,20}\]: *https?://\S+\s*$`)
	linkTitle = text.Pattern(`(?s)\]\(\s*(?:<[^>]*>|\S+)(\s+(?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\((?:\\.|[^)\\])*\)))\s*\)`)
	imageText = text.Pattern(`!\[((?:\\.|\[[^\[\]]*\]|[^\[\]\\])+)\][(\[]`)
)

// A stretch is the bytes of a text from one offset up to another.
type stretch struct{ from, to int }

// longestDrawn is the most that a forge takes as one text. Parsing a longer one could take minutes.
const longestDrawn = 256 << 10

// Visible returns source, cleaned, without what a reader of the drawn page does not see: HTML comments and attributes,
// link definitions, the titles of links, the descriptions of images, and words after a fence's language.
// Hid reports whether a comment or a definition was among that, since those have no other use than to hide words.
func Visible(source string) (visible string, hid bool) {
	source = text.Head(text.Clean(source), longestDrawn)
	u := undrawn{source: source}
	reader := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))
	_ = ast.Walk(reader.Parse(gmtext.NewReader([]byte(source))), func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering {
			u.visit(n)
		}
		return ast.WalkContinue, nil
	})
	for _, at := range slices.Concat(linkTitle().FindAllStringSubmatchIndex(source, -1), imageText().FindAllStringSubmatchIndex(source, -1)) {
		if !slices.ContainsFunc(u.code, func(c stretch) bool { return c.from <= at[0] && at[0] < c.to }) {
			u.cuts = append(u.cuts, stretch{at[2], at[3]})
		}
	}
	slices.SortFunc(u.cuts, func(a, b stretch) int { return a.from - b.from })
	var kept strings.Builder
	done := 0
	for _, cut := range u.cuts {
		kept.WriteString(source[done:max(done, cut.from)])
		done = max(done, cut.to)
	}
	return strings.TrimSpace(kept.String() + source[done:]), u.hid
}

// undrawn gathers what to cut from a source, and where its code is.
type undrawn struct {
	source     string
	cuts, code []stretch
	hid        bool
}

func spanOf(lines *gmtext.Segments) stretch {
	if lines.Len() == 0 {
		return stretch{}
	}
	return stretch{lines.At(0).Start, lines.At(lines.Len() - 1).Stop}
}

func (u *undrawn) visit(node ast.Node) {
	switch n := node.(type) {
	case *ast.RawHTML:
		u.html(spanOf(n.Segments))
	case *ast.HTMLBlock:
		at := spanOf(n.Lines())
		if n.HasClosure() {
			at.to = n.ClosureLine.Stop
		}
		u.html(at)
	case *ast.LinkReferenceDefinition:
		if at := spanOf(n.Lines()); !plainLink().MatchString(u.source[at.from:at.to]) {
			u.cuts, u.hid = append(u.cuts, at), true
		}
	case *ast.FencedCodeBlock:
		if u.code = append(u.code, spanOf(n.Lines())); n.Info != nil {
			u.cuts = append(u.cuts, stretch{n.Info.Segment.Start + len(n.Language([]byte(u.source))), n.Info.Segment.Stop})
		}
	case *ast.CodeBlock:
		u.code = append(u.code, spanOf(n.Lines()))
	case *ast.Text:
		if n.Parent().Kind() == ast.KindCodeSpan {
			u.code = append(u.code, stretch{n.Segment.Start, n.Segment.Stop})
		}
	}
}

// html cuts what starts within a stretch of HTML, however far it goes.
func (u *undrawn) html(within stretch) {
	for from := within.from; from < within.to; {
		at := undrawnHTML().FindStringSubmatchIndex(u.source[from:])
		if at == nil || from+at[0] >= within.to {
			return
		}
		if at[2] < 0 {
			u.cuts, u.hid = append(u.cuts, stretch{from + at[0], from + at[1]}), true
		} else {
			u.attributes(stretch{from + at[2], from + at[3]})
		}
		from += at[1]
	}
}

// attributes cuts all of a tag's but the address of a screenshot or a link.
func (u *undrawn) attributes(all stretch) {
	from := all.from
	for _, at := range attribute().FindAllStringIndex(u.source[all.from:all.to], -1) {
		if plainSource().MatchString(u.source[all.from+at[0] : all.from+at[1]]) {
			u.cuts, from = append(u.cuts, stretch{from, all.from + at[0]}), all.from+at[1]
		}
	}
	u.cuts = append(u.cuts, stretch{from, all.to})
}
