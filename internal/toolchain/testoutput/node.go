package testoutput

import (
	"strings"

	"okstra/internal/text"
)

var (
	nodeResult = text.Pattern(`^ *([✔✖﹣▶⚠]) (.*) \((\d+(\.\d+)?)ms\)( # .*)?$`)
	nodeTotal  = text.Pattern(`^ℹ (tests|duration_ms) [\d.]+$`)
	nodePlace  = text.Pattern(`^test at (.+):\d+:\d+$`)
	// node names a file only if that has no test of its own to report.
	nodeFile = text.Pattern(`^\S+\.[cm]?[jt]s$`)
)

// nodeText reads the spec reporter of node --test.
type nodeText struct {
	track
	titles outline
	// failedBelow says, for each of titles, that a test under it has failed.
	failedBelow [deepestOutline + 2]bool
	// failed holds the failures by their own titles, which is all that the list at the end gives.
	failed map[string][]*entry
	place  string
	// printed are the lines since the last result, where a file that did not load has said why.
	printed note
}

func (n *nodeText) read(line string) {
	m := match(nodeResult, line, "ms)")
	if n.now != nil && n.now.ended && n.listed(line, m) {
		return
	}
	depth := min(indentOf(line)/2, deepestOutline)
	if m != nil && (n.now != nil || m[4] != "") {
		n.result(depth, m[1], m[2], m[5] != "")
		n.printed = note{}
	} else if title, ok := strings.CutPrefix(strings.TrimSpace(line), "▶ "); ok {
		n.titles.enter(depth, title)
		n.failedBelow[depth] = false
	} else if m := match(nodeTotal, line, "ℹ "); m != nil {
		n.open().ended = m[1] == "duration_ms"
	} else if n.now != nil || strings.Contains(line, "Error") || strings.Contains(line, "^") {
		n.printed.add(line)
	}
}

func (n *nodeText) result(depth int, mark, title string, skipped bool) {
	group := depth < len(n.titles) && n.titles[depth] == title
	id, status := ID{Name: n.titles.name(depth, title)}, Pass
	switch {
	case skipped || mark == "﹣":
		status = Skip
	case mark == "✖":
		if status = Fail; depth > 0 {
			n.failedBelow[depth-1] = true
		}
	}
	if n.open(); group && (status != Fail || n.failedBelow[depth]) {
		return
	}
	if depth == 0 && nodeFile().MatchString(title) {
		if id = (ID{Suite: title}); status == Pass && n.filtered {
			return
		}
	}
	test := n.add(id, status)
	if status != Fail || test.Status != Fail {
		return
	}
	switch {
	case id.Name == "":
		n.explain(test, n.printed.String())
	case n.failed == nil:
		n.failed = map[string][]*entry{title: {test}}
	case len(n.failed) < mostOpen && len(n.failed[title]) < mostOpen:
		n.failed[title] = append(n.failed[title], test)
	}
}

// listed reads a line below the totals, and reports false if it is not of this run.
func (n *nodeText) listed(line string, m []string) bool {
	switch place := match(nodePlace, line, "test at "); {
	case place != nil:
		n.place = place[1]
	case m != nil && m[1] != "✔" && n.place != "":
		n.hush()
		if tests := n.failed[m[2]]; len(tests) > 0 {
			tests[0].File, n.failed[m[2]] = n.place, tests[1:]
			n.listen(tests[0])
		}
		n.place = ""
	case line == "" || line[0] == ' ' && m == nil || line == "✖ failing tests:" || strings.HasPrefix(line, "ℹ "):
		n.say(strings.TrimPrefix(line, "  "))
	default:
		n.end()
		return false
	}
	return true
}

func (n *nodeText) end() {
	n.drop(n.now != nil && !n.now.ended && n.now.seen.Failed == 0)
	*n = nodeText{track: n.track}
}
