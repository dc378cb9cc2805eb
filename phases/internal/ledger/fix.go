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

// Fixed returns the work of a fix run that passed, as accepted. The run may still be waiting to hear what is to become of it.
func Fixed(s run.State) (Fix, bool) {
	var fix Fix
	c, concluded := s.SoFar()
	if s.Type != route.Fix || !concluded || c.Verdict != string(gate.Pass) || json.Unmarshal(c.Body, &fix) != nil {
		return Fix{}, false
	}
	fix.Verdict = gate.Accepted
	return fix, true
}

// VerificationOf returns what a final verification found, or a fix that passed.
func VerificationOf(s run.State) (Verification, bool) {
	if fix, passed := Fixed(s); passed {
		return fix.Verification, true
	}
	return Verifications.Of(s)
}
