package report

import (
	"encoding/json"
	"fmt"
	"slices"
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
		brief.WriteString(ToMend(f))
		if proofs := f.Proofs(); len(proofs) > 0 && f.MayBlock() {
			line, _ := json.Marshal(Handed{Title: text.Line(f.Title), Checks: proofs}) // it has only strings
			fmt.Fprintf(&brief, "\nokstra saw this fail on that code. It must pass once that is mended:\n\n%s\n%s\n```\n", checkFence, line)
		}
	}
	return brief.String()
}

// ToMend is one finding as a part of a worker's job.
func ToMend(f schemas.Finding) string {
	var brief strings.Builder
	fmt.Fprintf(&brief, "\n## A %s finding: %s\n\n", f.Severity, text.Line(f.Title))
	// No line starts with a worker's words, which could be taken for a row that okstra reads in a brief.
	fmt.Fprintf(&brief, "The reviewer says: %s\n", text.Line(f.Detail))
	if f.Class == schemas.Unverified && len(f.Votes) == 0 {
		brief.WriteString("No other worker has judged that, so see first whether it holds.\n")
	}
	for _, e := range f.Evidence {
		if !e.Invented() {
			fmt.Fprintf(&brief, "\n- %s: %s", text.Line(cite.Place(e.Citation)), text.Line(e.Quote))
		}
	}
	brief.WriteString("\n")
	return brief.String()
}

const checkFence = "```okstra-check"

// Handed is a proved finding as a [Brief] carries it.
type Handed struct {
	Title  string               `json:"title"`
	Checks []schemas.ClaimCheck `json:"checks"`
}

// ChecksIn reads back the checks that [Brief] wrote. One in a quotation, such as an issue's, does not count.
func ChecksIn(brief string) (all []Handed) {
	var opened bool
	for line := range strings.Lines(brief) {
		var h Handed
		if opened && json.Unmarshal([]byte(line), &h) == nil {
			h.Checks = slices.DeleteFunc(h.Checks, schemas.ClaimCheck.IsZero)
			all = append(all, h)
		}
		opened = strings.TrimRight(line, "\r\n") == checkFence
	}
	return all
}
