package next

import (
	"slices"
	"time"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/schemas"
)

// MostTries is how often a chain runs one task type without a pass: once, and twice to mend.
const MostTries = 3

// The verdicts of a run that builds something, as far as a chain goes by them.
const (
	passed      = "PASS"
	uncheckable = "blocked"
)

// Unattended is [For] as a chain that began at since takes it, with nobody looking on.
// Capped marks a step that is ready, but that only a person may take. It is returned as Stuck.
func Unattended(runs []run.Summary, suggested string, since time.Time) (step Step, capped bool) {
	step = For(runs, suggested)
	if step.Kind != Start || step.Run.Started.Before(since) {
		return step, false
	}
	tries := 0
	for _, r := range slices.Backward(runs) {
		if r.Started.Before(since) || (r.Type == step.Type && r.Verdict == passed) {
			break
		}
		if r.Type == step.Type && r.Finished {
			tries++
		}
	}
	switch last := step.Run; {
	case tries >= MostTries:
		step.Why = say.F("%s has run %d times without getting the task past it.", step.Type, tries)
	case last.Type == step.Type && last.Status == schemas.Blocked && last.Verdict == uncheckable:
		step.Why = say.F("%s was blocked by something that another run would not mend.", step.Type)
	default:
		return step, false
	}
	step.Kind = Stuck
	return step, true
}
