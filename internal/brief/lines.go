package brief

import (
	"iter"
	"strings"

	"okstra/internal/text"
)

// A part is a section of a brief that has rules of its own.
type part int

const (
	otherPart part = iota
	sourcePart
	additionsPart
	questionsPart
	repliesPart
)

var (
	headingLine = text.Pattern(`^(#{1,6})[ \t\x{A0}]+(.*?)[\s#]*$`)
	// partTitle has a group for each part but the first, in their order.
	partTitle = text.Pattern(`(?i)^\W*(?:\d+\W+)?(?:(source\Wmaterials?)|(additions|augmentations?)|(open\Wquestions?)|(reporter\Wconfirmations?))\W*(?:\(.*\))?$`)
)

// A line is one of a brief's body.
type line struct {
	number, indent int
	// words are without indent and list marker, and empty in fenced code.
	words  string
	listed bool
	// level and heading are set for a heading.
	level   int
	heading string
	part    part
}

// lines yields the lines of body. A part lasts until the next heading that is not beneath its own.
func lines(body string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var number, partLevel int
		var current part
		for raw := range outsideFences(body) {
			number++
			words := strings.TrimLeft(raw, " \t\u00A0>")
			l := line{number: number, indent: len(raw) - len(words), words: strings.TrimSpace(words)}
			marker := listMarker().FindString(l.words)
			l.words, l.listed = l.words[len(marker):], marker != ""
			if match := headingLine().FindStringSubmatch(strings.TrimSpace(raw)); match != nil {
				l.level, l.heading = len(match[1]), text.Line(match[2])
				if named := partOf(l.heading); named != otherPart || l.level <= partLevel {
					current, partLevel = named, l.level
				}
			}
			if l.part = current; !yield(l) {
				return
			}
		}
	}
}

func partOf(heading string) part {
	for i, group := range partTitle().FindStringSubmatch(heading) {
		if i > 0 && group != "" {
			return part(i)
		}
	}
	return otherPart
}

// says reports whether l is more than a heading, a rule or an empty list item.
func (l line) says() bool { return l.level == 0 && strings.Trim(l.words, "-=*_+#|:[] ") != "" }

// outsideFences yields the lines of body, with those of fenced code left blank.
func outsideFences(body string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var open string
		for line := range strings.Lines(body) {
			bare := strings.TrimSpace(strings.TrimLeft(line, " \t>"))
			fence := fenceOf(bare[len(listMarker().FindString(bare)):])
			switch {
			case open == "" && fence != "":
				open, line = fence, ""
			case open != "" && fence == bare && strings.HasPrefix(fence, open):
				open, line = "", ""
			case open != "":
				line = ""
			}
			if !yield(line) {
				return
			}
		}
	}
}

// fenceOf returns the run of backticks or tildes with which line opens or closes fenced code.
func fenceOf(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return "" // inline code
	}
	return line[:len(line)-len(info)]
}
