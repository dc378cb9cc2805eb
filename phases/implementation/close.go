package implementation

import (
	"context"
	"fmt"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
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
	if _, err := lead.Do(a.Lead, closingStep, func() (gate.Checks, error) { return proof.AtCommit(ctx, a.Lead, a.toCheck(c.Base, c.Head)) }); err != nil {
		return err
	}
	return a.finish(true)
}

// readClosing takes in a stage that was closed by hand. An older okstra ran no check then.
func (r *result) readClosing(s run.State) (err error) {
	r.Verdict = gate.Closed
	r.Rollback = ledger.Rollback{Status: ledger.RollbackAdvice, Why: "okstra cannot tell which of the commits are the stage's own"}
	if r.change, err = closedStep.Result(s); err != nil {
		return err
	}
	ran, err := closingStep.Optional(s)
	if err != nil || ran == nil {
		r.Ran, r.Warnings = "okstra checked nothing.", []string{"it was closed by hand, so no check or verifier saw it as a stage"}
		return err
	}
	r.evidence.Checks, r.Warnings = *ran, []string{"it was closed by hand, so no verifier saw it as a stage"}
	binding := ran.Where(func(c gate.Check) bool { return !c.Advisory })
	r.Ran = fmt.Sprintf("Run: %s (%s). Not run: the new tests without the change; mutants; verifiers.", text.Count(len(binding), "command"), ran.Tally())
	for _, c := range *ran {
		if c.Result != gate.Passed {
			r.Warnings = append(r.Warnings, fmt.Sprintf("when it was closed, %s", c))
		}
	}
	return nil
}
