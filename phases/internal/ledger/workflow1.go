package ledger

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/blockers"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// This file reads what workflow 1 stored, so that its finished runs keep their verdicts.

// IsWorkflow1 reports whether s was made by the released workflow 1, and has not been carried over. Those of fix and review came later.
func IsWorkflow1(s run.State) bool {
	return s.Workflow <= run.FirstWorkflow && s.Type != route.Fix && s.Type != route.Review
}

// Workflow1Evidence returns the checks of such a run, which kept no list of what was asked for.
func Workflow1Evidence(s run.State) (gate.Evidence, error) {
	ran, err := run.Step[gate.Checks]{Key: "checks"}.Result(s)
	return gate.Evidence{Asked: &gate.Demand{Checks: ran, Workflow1: true}, Checks: ran}, err
}

// Workflow1Acceptance sets aside the findings that cite nothing, as such a run's final verification did.
func Workflow1Acceptance(e *gate.Evidence) {
	r := e.Review
	r.Holding = slices.DeleteFunc(r.Holding, func(b blockers.Blocker) bool {
		if len(b.Evidence) == 0 {
			r.Uncited = append(r.Uncited, b.String()+" (no evidence was given)")
		}
		return len(b.Evidence) == 0
	})
	r.Undecided = slices.DeleteFunc(r.Undecided, func(f schemas.Finding) bool {
		if len(f.Evidence) == 0 {
			r.Uncited = append(r.Uncited, fmt.Sprintf("%s %s (undecided, and no evidence was given)", f.ID, f.Title))
		}
		return len(f.Evidence) == 0
	})
}

// workflow1PlanDigest digests the plan of a claim as it is stored.
func workflow1PlanDigest(s run.State) string {
	var stored struct {
		Plan json.RawMessage `json:"plan"`
	}
	if json.Unmarshal(ClaimStep.Stored(s), &stored) != nil {
		return ""
	}
	return fmt.Sprintf("%x", sha256.Sum256(stored.Plan))
}

// upgradeVerification gives types to failures that were stored as sentences.
func upgradeVerification(v *Verification, s run.State) {
	if !IsWorkflow1(s) || len(v.Causes) > 0 {
		return
	}
	if e, err := Workflow1Evidence(s); err == nil {
		for _, c := range slices.Concat(e.Checks.With(gate.Failed), e.Checks.With(gate.Inconclusive)) {
			v.Causes = append(v.Causes, c.Failure())
		}
	}
	for _, t := range v.Trail {
		if t.Verdict == "no evidence" {
			v.Causes = append(v.Causes, gate.Requirement{Coverage: schemas.Coverage{ID: t.Requirement, Statement: t.Statement}}.Failure())
		}
	}
}
