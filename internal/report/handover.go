package report

import (
	"fmt"
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/text"
	"okstra/schemas"
)

// Brief words findings as the brief of a task that is to mend them. It needs at least one.
func Brief(findings []schemas.Finding) string {
	var brief strings.Builder
	brief.WriteString("Mend: " + text.Line(findings[0].Title))
	if more := len(findings) - 1; more > 0 {
		fmt.Fprintf(&brief, ", and %d more", more)
	}
	brief.WriteString("\n\nReviewers found the following. Line numbers are those of the code that they read.\n")
	for _, f := range findings {
		fmt.Fprintf(&brief, "\n## A %s finding: %s\n\n", f.Severity, text.Line(f.Title))
		// No line starts with a worker's words, which could be taken for a row that okstra reads in a brief.
		fmt.Fprintf(&brief, "The reviewer says: %s\n", text.Line(f.Detail))
		for _, e := range f.Evidence {
			if !e.Invented() {
				fmt.Fprintf(&brief, "\n- %s: %s", text.Line(cite.Place(e.Citation)), text.Line(e.Quote))
			}
		}
		brief.WriteString("\n")
	}
	return brief.String()
}
