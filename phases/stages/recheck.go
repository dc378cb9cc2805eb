package stages

import (
	"slices"

	"okstra/internal/run"
	"okstra/phases/internal/ledger"
	"okstra/schemas"
)

// Recheck returns the request that runs the checks of a task's last stage or verification again.
func Recheck(h run.History) (run.Request, error) {
	for _, s := range slices.Backward(h) {
		_, built := ledger.Records.Of(s)
		if _, verified := ledger.Verifications.Of(s); built || verified {
			return run.Request{Type: s.Type, Task: s.Task, Options: map[string]string{ledger.RecheckOption: "true"}}, nil
		}
	}
	return run.Request{}, run.Refuse(schemas.Blocked, "nothing has been built or verified in this task, so there is nothing to check again; `okstra show` says what comes next")
}
