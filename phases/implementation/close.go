package implementation

import (
	"context"

	"okstra/internal/lang/say"
	"okstra/phases/internal/assess"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/lead"
)

// close records work that was done outside okstra as the stage's, with what the stage's commands give on it.
// The operator has decided, so no result keeps the stage open.
func (a attempt) close(ctx context.Context, commit string) error {
	c, err := lead.Do(a.Lead, closedStep, func() (change, error) {
		base, err := a.project.MergeBase(ctx, a.claim.PlannedAt, commit)
		if err != nil || base == "" {
			base = commit
		}
		return a.describe(ctx, base, commit)
	})
	if err != nil {
		return err
	}
	if _, err := assess.Run(ctx, a.Lead, assess.Policy{Policy: proof.Policy{Bar: gate.Closing}}, a.toAssess(c)); err != nil {
		return err
	}
	return a.finish()
}

// readClosing takes in a stage that was closed by hand.
func (r *result) readClosing() {
	r.Rollback = ledger.Rollback{Status: ledger.RollbackAdvice, Why: "okstra cannot tell which of the commits are the stage's own"}
	r.Warnings = []string{"it was closed by hand, so no verifier saw it as a stage"}
	for _, c := range r.assessed.Evidence.Checks {
		if c.Result != gate.Passed {
			r.Warnings = append(r.Warnings, say.F("when it was closed, %s", c))
		}
	}
}
