package assess

import (
	"strings"

	"okstra/internal/code/cite"
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

// Standing words, for a reader who has no report, the findings of s that block nothing and that nobody has rejected or waived.
func (a Assessment) Standing(s run.State) (lines []string) {
	for _, f := range a.Findings {
		if _, fails := run.Settled(f, s.Clarifications); fails || f.Waiver != nil || f.MayBlock() {
			continue
		}
		notes := []string{string(f.Severity)}
		if f.Relevance == schemas.NotFromThisChange {
			notes = append(notes, "not from this change")
		}
		if f.Undecided() {
			notes = append(notes, "unconfirmed")
		}
		if e, cited := list.Find(f.Evidence, schemas.Evidence.Holds); cited {
			notes = append(notes, cite.Place(e.Citation))
		}
		lines = append(lines, text.Line(f.Title)+" ("+strings.Join(notes, ", ")+")")
	}
	return lines
}
