package ledger

import (
	"encoding/json"

	"okstra/internal/run"
	"okstra/phases/internal/assess/gate"
	"okstra/phases/internal/route"
)

// A Fix is the part of a fix report's body that shipping it needs.
type Fix struct {
	Verification
	// Title heads its pull request. Cause and Approach are in the words of the candidate's author.
	Title    string `json:"title,omitempty"`
	Cause    string `json:"cause,omitempty"`
	Approach string `json:"approach,omitempty"`
}

// Fixed returns the branch of a fix run that passed, as accepted. The run may still be waiting to hear what is to become of it.
func Fixed(s run.State) (Fix, bool) {
	fix, onBranch := fixOf(s)
	if !onBranch || fix.Verdict != gate.Pass {
		return Fix{}, false
	}
	fix.Verdict = gate.Accepted
	return fix, true
}

func fixOf(s run.State) (fix Fix, onBranch bool) {
	c, concluded := s.SoFar()
	onBranch = s.Type == route.Fix && concluded && json.Unmarshal(c.Body, &fix) == nil && fix.Branch != ""
	return fix, onBranch
}

// VerificationOf returns what a final verification found, or a fix that passed, or the recheck of a fix's branch, which may take a pass back.
func VerificationOf(s run.State) (Verification, bool) {
	if fix, passed := Fixed(s); passed {
		return fix.Verification, true
	}
	if fix, onBranch := fixOf(s); onBranch && s.Request.Options[run.RecheckOption] != "" {
		return fix.Verification, true
	}
	return Verifications.Of(s)
}
