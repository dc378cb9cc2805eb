package phases

import (
	"fmt"
	"strings"

	"okstra/internal/run"
	"okstra/schemas"
)

// The options of the question that [Lead.Refer] raises.
var (
	findingHolds = schemas.Choice{ID: "holds", Label: "It holds"}
	findingFails = schemas.Choice{ID: "does-not-hold", Label: "It does not hold"}
)

// Refer leaves an undecided finding to the operator, because a gate hangs on it. Stake says what follows if it holds.
func (l *Lead) Refer(f schemas.Finding, stake string) error {
	paragraphs := []string{f.Detail}
	for _, vote := range f.Votes {
		paragraphs = append(paragraphs, fmt.Sprintf("%s (%s): %s", vote.Verdict, vote.Worker, vote.Reason))
	}
	_, err := l.Raise(schemas.Clarification{
		Key: "finding/" + f.ID, Scope: schemas.ScopeReport, Form: schemas.FormOne, Detail: strings.Join(paragraphs, "\n\n"),
		Question: schemas.Question{
			Statement: fmt.Sprintf("The vote left %s %s: %q. %s Does it hold?", f.ID, f.Class, f.Title, stake),
			Blocks:    schemas.BlocksNextPhase,
		},
	}.Offering(findingHolds, findingFails))
	return err
}

// Holds reports whether f is upheld, by the vote or by the operator after [Lead.Refer]. Settled is false while neither has said.
func Holds(s run.State, f schemas.Finding) (holds, settled bool) {
	if !f.Undecided() {
		return f.Upheld(), true
	}
	c, _ := s.Asked("finding/" + f.ID)
	return c.Took(findingHolds), c.Took(findingHolds) || c.Took(findingFails)
}
