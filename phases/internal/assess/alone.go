package assess

import (
	"context"
	"slices"

	"okstra/internal/store/recorder"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/lead"
)

// Waiving is the operator's word on the hits of a change that no task holds.
type Waiving struct {
	// File has the waivers from before.
	File string
	// Reason, if set, waives all that holds the change back, provided that nothing else is wrong with it. With Keep that goes into File.
	Reason string
	Keep   bool
}

// Alone is [Run] with no worker and no question.
func Alone(ctx context.Context, l *lead.Lead, c proof.Change, w Waiving) (Assessment, error) {
	filed, err := lead.Do(l, waiversStep, func() ([]gate.Waiver, error) { return loadWaivers(l.Store, w.File) })
	if err != nil {
		return Assessment{}, err
	}
	a, err := check(ctx, l, Policy{}, Change{Change: c})
	if err != nil || w.Reason == "" || len(a.Failures) == 0 {
		return a, err
	}
	if !a.OnlyWaivable() {
		return a, l.Notice("Nothing was waived, since not all that is wrong can be.")
	}
	given := hitsOf(a.Failures).waived(l.Redact(w.Reason), lead.OperatorName())
	if w.Keep {
		if err := addWaivers(l.Store, w.File, given); err != nil {
			return a, err
		}
		if err := l.Notice("The waiver is kept in %s. Delete that to take it back.", w.File); err != nil {
			return a, err
		}
	}
	if err := recorder.Remember(l.Journal(), waiversStep, slices.Concat(filed, given)); err != nil {
		return a, err
	}
	return Of(l.State(), c.Name)
}
