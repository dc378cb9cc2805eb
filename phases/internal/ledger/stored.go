package ledger

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/schemas"
)

// This file reads what workflow 1 stored.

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
	if s.Workflow > run.FirstWorkflow || len(v.Causes) > 0 {
		return
	}
	if ran, err := (run.Step[gate.Checks]{Key: "checks"}).Result(s); err == nil {
		for _, c := range slices.Concat(ran.With(gate.Failed), ran.With(gate.Inconclusive)) {
			v.Causes = append(v.Causes, c.Failure())
		}
	}
	for _, t := range v.Trail {
		if t.Verdict == "no evidence" {
			v.Causes = append(v.Causes, gate.Requirement{Coverage: schemas.Coverage{ID: t.Requirement, Statement: t.Statement}}.Failure())
		}
	}
}
