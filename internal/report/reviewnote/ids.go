// Package reviewnote reads the operator's review of an analysis: the ids that its words name, and the file that report.html exports.
package reviewnote

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/text"
	"okstra/schemas"
)

var idPattern = text.Pattern(`(?i)\b([a-z]{2})[-‐‑–]0*(\d{1,4})\b`)

// Named returns the entries that words name, in the order in which they do. Unknown are
// the words that look like an id of this report and are none. An id may be typed as pc-2.
func Named(entries []schemas.Reviewable, words string) (named []schemas.Reviewable, unknown []string) {
	for _, match := range idPattern().FindAllStringSubmatch(words, -1) {
		prefix := strings.ToUpper(match[1]) + "-"
		id := fmt.Sprintf("%s%03s", prefix, match[2])
		switch i := slices.IndexFunc(entries, func(e schemas.Reviewable) bool { return e.ID == id }); {
		case i >= 0 && !slices.Contains(named, entries[i]):
			named = append(named, entries[i])
		case i < 0 && !slices.Contains(unknown, id) && slices.ContainsFunc(entries, func(e schemas.Reviewable) bool { return strings.HasPrefix(e.ID, prefix) }):
			unknown = append(unknown, id)
		}
	}
	return named, unknown
}

// Labels returns each entry's id and name.
func Labels(entries []schemas.Reviewable) []string {
	labels := make([]string, len(entries))
	for i, e := range entries {
		labels[i] = e.ID + " " + e.Name
	}
	return labels
}
