package gate

import (
	"fmt"

	"okstra/internal/text"
	"okstra/schemas"
)

// Discrepancies lists where the author's last word on a command is not what the lead saw at the head.
func Discrepancies(claims []schemas.ClaimedCheck, checks Checks) []Failure {
	claimed := map[string]schemas.PassFail{}
	for _, claim := range claims {
		claimed[text.Line(claim.Command)] = claim.Result
	}
	var found []Failure
	for _, check := range checks {
		command := text.Line(check.Command)
		claim := claimed[command]
		if claim == "" || check.Kind == Red || check.Advisory || check.Result == Inconclusive {
			continue
		}
		if (claim == schemas.Pass) != (check.Result == Passed) {
			found = append(found, Failure{Kind: FalseClaim, Command: check.Command,
				Text: fmt.Sprintf("the executor claimed %s for `%s`, and it %s when okstra ran it", claim, command, check.Result)})
			delete(claimed, command)
		}
	}
	return found
}
