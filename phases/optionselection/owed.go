package optionselection

import (
	"strings"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/run/stance"
	"okstra/schemas"
)

// owedVotes lists the candidates that have no flaw but a missing vote on whether they are feasible, each with who owes it.
func owedVotes(s run.State, directions []schemas.Direction) (lines []string) {
	for _, d := range valid(directions) {
		f, _ := s.Finding(d.Finding)
		var owing []string
		for _, w := range s.Workers {
			if stand := stance.Of(f, w.ID); w.Role == run.RoleAnalyser && !stand.For() && !stand.Against() {
				owing = append(owing, w.ID)
			}
		}
		if len(owing) > 0 {
			lines = append(lines, say.F("%s: no feasibility vote from %s", option(d).Label, strings.Join(owing, ", ")))
		}
	}
	return lines
}
