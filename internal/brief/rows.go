package brief

import (
	"iter"
	"strings"

	"okstra/internal/text"
	"okstra/internal/text/textfile"
)

// A Prefix starts a row, and says what it is.
type Prefix string

// The prefixes. The last four label an addition to the reporter's words.
const (
	IntentCheck     Prefix = "intent-check"
	ConversionBlock Prefix = "conversion-block"
	Terminology     Prefix = "terminology"
	General         Prefix = "general"
	ADRCandidate    Prefix = "adr-candidate"

	EvidenceLink       Prefix = "evidence-link"
	FormatConversion   Prefix = "format-conversion"
	TerminologyMapping Prefix = "terminology-mapping"
	IntentInference    Prefix = "intent-inference"
)

func (p Prefix) labelsAddition() bool {
	return p == EvidenceLink || p == FormatConversion || p == TerminologyMapping || p == IntentInference
}

// A Row is a line, list item or table row that starts with a prefix, with the lines that continue it.
type Row struct {
	Prefix Prefix
	Words  string
	// Line is its first, and Last its last.
	Line, Last int
}

func (r Row) String() string { return string(r.Prefix) + ": " + r.Words }

// forReporter reports whether only the reporter can settle r.
func (r Row) forReporter() bool { return r.Prefix == IntentCheck || r.Prefix == ConversionBlock }

func (r Row) unconfirmed() bool { return r.forReporter() && !confirmed().MatchString(r.Words) }

var (
	listMarker = text.Pattern(`^(?:[-*+•–]|\d+[.)])[\s\x{A0}]+(?:\[[ xX]\]\s+)?`)
	// The prefix may be bold or code, as in **intent-check:** and `intent-check`:.
	rowPrefix = text.Pattern("(?i)^[*_`]*(intent[-_ ](?:check|inference)|conversion[-_ ]block|terminology(?:[-_ ]mapping)?|adr[-_ ]candidate|general|" +
		"evidence[-_ ]link|format[-_ ]conversion)[*_`]* ?[:：](?:[*_`]+(?:\\s|$))?")
	confirmed = text.Pattern(`(?i)\[CONFIRMED\b[^\]]*\]`)
)

func rows(body string) iter.Seq[Row] {
	return func(yield func(Row) bool) {
		var open Row
		var parts []string
		var openIndent int
		finish := func() bool {
			open.Words = strings.Trim(strings.Join(parts, " "), " \t\u00A0|")
			parts = nil
			return open.Words == "" || yield(open)
		}
		for l := range lines(body) {
			prefix, rest := rowStart(l)
			if parts != nil && prefix == "" && l.words != "" && l.indent > openIndent {
				parts, open.Last = append(parts, l.words), l.Number
				continue
			}
			if !finish() {
				return
			}
			if prefix != "" {
				open, parts, openIndent = Row{Prefix: prefix, Line: l.Number, Last: l.Number}, []string{rest}, l.indent
			}
		}
		finish()
	}
}

// rowStart returns the prefix with which a line or one of its table cells starts, and all that follows it.
func rowStart(l line) (Prefix, string) {
	if l.Level > 0 && !l.Continues { // it may be an issue's title
		return "", ""
	}
	for rest, more := l.words, true; more; _, rest, more = strings.Cut(rest, "|") {
		rest = strings.TrimSpace(rest)
		match := rowPrefix().FindStringSubmatch(rest)
		if match == nil {
			continue
		}
		// Prose and changelogs have their own "General:".
		if prefix := Prefix(textfile.Key(match[1])); prefix != General || l.part == questionsPart || (match[1] == string(General) && l.part != sourcePart) {
			return prefix, rest[len(match[0]):]
		}
	}
	return "", ""
}
