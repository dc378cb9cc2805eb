package page

import (
	"strings"

	"okstra/internal/lang"
	"okstra/internal/text"
	"okstra/schemas"
)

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
