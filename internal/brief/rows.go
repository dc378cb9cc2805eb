package brief

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"okstra/internal/textfile"
)

var (
	listMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[-*+•–]|\d+[.)])[\s\x{A0}]+(?:\[[ xX]\]\s+)?`)
	})
	// The prefix may be bold or code, as in **intent-check:** and `intent-check`:.
	rowPrefix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile("(?i)^[*_`]*(intent[-_ ]check|conversion[-_ ]block|terminology|adr[-_ ]candidate)[*_`]* ?[:：](?:[*_`]+(?:\\s|$))?")
	})
	confirmed = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)\[CONFIRMED\b[^\]]*\]`)
	})
)

func (b *Brief) addRow(row string) {
	prefix := rowPrefix().FindStringSubmatch(row)
	words := strings.Trim(row[len(prefix[0]):], " \t\u00A0|")
	if words == "" {
		return
	}
	switch textfile.Key(prefix[1]) {
	case "terminology":
		b.Terminology = append(b.Terminology, words)
	case "adr-candidate":
		b.ADRCandidates = append(b.ADRCandidates, words)
	default:
		if !confirmed().MatchString(words) {
			b.OpenQuestions = append(b.OpenQuestions, words)
		}
	}
}

// rows yields each line, list item and table row that starts with a prefix, with the lines that continue it.
func rows(body string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var open []string
		var openIndent int
		for line := range outsideFences(body) {
			words := strings.TrimLeft(line, " \t\u00A0>")
			indent := len(line) - len(words)
			words = strings.TrimSpace(words)
			words = words[len(listMarker().FindString(words)):]
			start := rowStart(words)
			if open != nil && start == "" && words != "" && indent > openIndent {
				open = append(open, words)
				continue
			}
			if open != nil && !yield(strings.Join(open, " ")) {
				return
			}
			if open = nil; start != "" {
				open, openIndent = []string{start}, indent
			}
		}
		if open != nil {
			yield(strings.Join(open, " "))
		}
	}
}

// rowStart returns a line from its prefix on, or "" when neither it nor a table cell starts with one.
func rowStart(line string) string {
	for rest, more := line, true; more; _, rest, more = strings.Cut(rest, "|") {
		if rest = strings.TrimSpace(rest); rowPrefix().MatchString(rest) {
			return rest
		}
	}
	return ""
}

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
