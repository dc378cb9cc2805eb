// Package page lays the blocks of a report out in terminal cells, for stdout and for the console.
// It cleans every text that it is given, and no line is wider than the page.
package page

import (
	"strings"

	"github.com/charmbracelet/x/ansi"

	"okstra/internal/lang"
	"okstra/internal/text"
	"okstra/schemas"
)

// Gutter stands between a line's number and its code.
const Gutter = " │ "

// A Palette holds the escape sequence that starts each tone. The nil Palette paints nothing.
type Palette map[Tone]string

// Paint returns s in a tone.
func (p Palette) Paint(tone Tone, s string) string {
	if start := p[tone]; start != "" && s != "" {
		return start + s + ansi.ResetStyle
	}
	return s
}

// A Page collects lines.
type Page struct {
	Palette
	// Language is that of the few words that a page adds itself.
	Language lang.Language
	width    int
	lines    []string
}

// New returns an empty page.
func New(palette Palette, width int) *Page { return &Page{Palette: palette, width: width} }

// Lines returns what has been written.
func (p *Page) Lines() []string { return p.lines }

// Gap leaves one empty line after what has been written.
func (p *Page) Gap() {
	if n := len(p.lines); n > 0 && p.lines[n-1] != "" {
		p.lines = append(p.lines, "")
	}
}

func (p *Page) add(line string) { p.lines = append(p.lines, strings.TrimRight(line, " ")) }

// Hang writes s after first, and its further lines after rest, which is as wide as first.
// Both are painted already, and are left out where they would leave no room for s.
func (p *Page) Hang(first, rest string, tone Tone, s string) {
	room := p.width - ansi.StringWidth(first)
	if room < widestCharacter {
		first, rest, room = "", "", p.width
	}
	for _, line := range wrap(text.Clean(s), room) {
		p.add(first + p.Paint(tone, line))
		first = rest
	}
}

// Prose writes s in a tone.
func (p *Page) Prose(tone Tone, s string) { p.Hang("", "", tone, s) }

// Point writes s in a tone, hanging from its mark, or else from bullet.
func (p *Page) Point(bullet string, tone Tone, s string) {
	mark, rest, markTone := Marked(s)
	switch {
	case mark != "":
		p.Hang(p.Paint(markTone, mark)+" ", "  ", tone, rest)
	case bullet != "":
		p.Hang(p.Paint(Dim, bullet)+" ", "  ", tone, s)
	default:
		p.Prose(tone, s)
	}
}

// Section writes a section under a ruled heading.
func (p *Page) Section(s schemas.Section) {
	p.Gap()
	title := text.Line(s.Title)
	if rule := p.width - ansi.StringWidth(title) - 1; rule > 0 {
		p.add(p.Paint(Heading, title) + " " + p.Paint(Rule, strings.Repeat("─", rule)))
	} else {
		p.Prose(Heading, title)
	}
	p.Blocks(s.Blocks)
}

// Subsection writes a section that belongs to the one before.
func (p *Page) Subsection(s schemas.Section) {
	p.Gap()
	bar := p.Paint(Accent, "▌") + " "
	p.Hang(bar, bar, Strong, text.Line(s.Title))
	p.Blocks(s.Blocks)
}

// Blocks writes those of blocks that have something to show.
func (p *Page) Blocks(blocks []schemas.Block) {
	first := true
	for _, b := range blocks {
		if b.Empty() {
			continue
		}
		if !first {
			p.Gap()
		}
		first = false
		if b.Caption != "" {
			p.Point("", Strong, text.Line(b.Caption))
		}
		p.content(b)
	}
}

func (p *Page) content(b schemas.Block) {
	switch {
	case b.Text != "":
		p.Prose(Plain, strings.TrimSpace(b.Text))
	case b.Code != "":
		p.code(b.Code)
	case len(b.Items) > 0:
		for _, item := range b.Items {
			p.Point("•", Plain, strings.TrimSpace(item))
		}
	case len(b.Graph) > 0:
		p.graph(b.Graph)
	default:
		p.table(Tidy(b.Table))
	}
}

func (p *Page) code(code string) {
	for line := range strings.SplitSeq(strings.TrimRight(text.Clean(code), "\n"), "\n") {
		number, rest, numbered := Numbered(line)
		if !numbered {
			p.Hang("  ", "  ", Code, line)
			continue
		}
		numberTone, tone := Dim, Dim
		if strings.HasPrefix(number, Pointer) {
			numberTone, tone = Accent, Code
		}
		gutter := p.Paint(Rule, Gutter)
		p.Hang(p.Paint(numberTone, number)+gutter, spaces(ansi.StringWidth(number))+gutter, tone, rest)
	}
}

// Numbered splits a line of cited code at its [Gutter]. The number of the cited line starts with a [Pointer].
func Numbered(line string) (number, code string, ok bool) {
	number, code, ok = strings.Cut(line, Gutter)
	if !ok || strings.Trim(number, Pointer+" 0123456789") != "" {
		return "", line, false
	}
	return number, code, true
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

const widestCharacter = 2

// wrap breaks clean text into lines of at most width. Indentation and inner spaces stay, so it suits code too.
func wrap(s string, width int) []string {
	if width <= 0 {
		return nil
	}
	var lines []string
	for rest := range strings.SplitSeq(s, "\n") {
		for more := true; more; more = rest != "" {
			var line string
			line, rest = cutLine(rest, width)
			lines = append(lines, line)
		}
	}
	return lines
}

// cutLine returns as much of s as fits, ending at a space where there is one, else after a slash.
func cutLine(s string, width int) (line, rest string) {
	if len(s) <= width {
		return s, ""
	}
	var cells, space, slash int
	indent := len(s) - len(strings.TrimLeft(s, " "))
	for at := 0; at < len(s); {
		character, size := ansi.FirstGraphemeCluster(s[at:], ansi.GraphemeWidth)
		if character == " " && at > indent {
			space = at
		}
		if cells += size; cells > width {
			switch {
			case at == 0:
				return "…", s[len(character):]
			case space > 0:
				return strings.TrimRight(s[:space], " "), strings.TrimLeft(s[space:], " ")
			case slash > at/2:
				return s[:slash], s[slash:]
			default:
				return s[:at], s[at:]
			}
		}
		if at += len(character); character == "/" {
			slash = at
		}
	}
	return s, ""
}

// Levels groups nodes so that each comes one level after the last that it depends on.
// A dependency that is unknown, or that closes a cycle, does not count.
func Levels(nodes []schemas.Node) [][]schemas.Node {
	after := make(map[string][]string, len(nodes))
	for _, node := range nodes {
		after[node.ID] = node.After
	}
	depths := make(map[string]int, len(nodes))
	var depth func(id string) int
	depth = func(id string) int {
		earlier, known := after[id]
		if _, seen := depths[id]; known && !seen {
			depths[id] = 0
			deepest := 0
			for _, other := range earlier {
				deepest = max(deepest, depth(other))
			}
			depths[id] = deepest + 1
		}
		return depths[id]
	}
	var levels [][]schemas.Node
	for _, node := range nodes {
		level := depth(node.ID) - 1
		for len(levels) <= level {
			levels = append(levels, nil)
		}
		levels[level] = append(levels[level], node)
	}
	return levels
}

// Describe returns a node's label with what it depends on.
func Describe(node schemas.Node, language lang.Language) string {
	if len(node.After) == 0 {
		return text.Line(node.Label)
	}
	return language.T("%s (after %s)", text.Line(node.Label), text.Line(strings.Join(node.After, ", ")))
}

// graph writes the nodes level by level; those of one level can be done side by side.
func (p *Page) graph(nodes []schemas.Node) {
	for depth, level := range Levels(nodes) {
		for i, node := range level {
			branch, stem := "├▸ ", "│  "
			if i == len(level)-1 {
				branch, stem = "└▸ ", "   "
			}
			if depth == 0 {
				branch, stem = "", ""
			}
			indent := spaces(min(3*(depth-1), p.width/4))
			p.Hang(indent+p.Paint(Rule, branch), indent+p.Paint(Rule, stem), Plain, "["+text.Line(node.ID)+"] "+Describe(node, p.Language))
		}
	}
}
