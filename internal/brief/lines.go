package brief

import (
	"iter"
	"strings"

	"okstra/internal/text"
	"okstra/internal/text/markdown"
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
	shortTitle = text.Pattern(`^.{0,39}[^.!?]$`)
	// partTitle has a group for each part but the first, in their order.
	partTitle = text.Pattern(`(?i)^\W*(?:\d+\W+)?(?:(source\Wmaterials?)|(additions|augmentations?)|(open\Wquestions?)|(reporter\Wconfirmations?))\W*(?:\(.*\))?$`)
)

// A line is one of a brief's body.
type line struct {
	markdown.Line
	indent int
	// words are without indent and list marker, and empty in fenced code.
	words  string
	listed bool
	part   part
}

// lines yields the lines of body. A part lasts until the next heading that is not beneath its own.
func lines(body string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var partLevel int
		var current part
		for read := range markdown.Lines(body) {
			l := line{Line: read}
			if !l.Code {
				words := strings.TrimLeft(l.Raw, " \t\u00A0>")
				l.indent, l.words = len(l.Raw)-len(words), strings.TrimSpace(words)
				marker := listMarker().FindString(l.words)
				l.words, l.listed = l.words[len(marker):], marker != ""
			}
			if l.Level > 0 && l.Continues && !shortTitle().MatchString(l.Title) {
				l.Level, l.Title = 0, "" // people put a rule straight under a sentence
			}
			if l.Level > 0 {
				if named := partOf(l.Title); named != otherPart || l.Level <= partLevel {
					current, partLevel = named, l.Level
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
func (l line) says() bool { return l.Level == 0 && strings.Trim(l.words, "-=*_+#|:[] ") != "" }
