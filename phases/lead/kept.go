package lead

import (
	"okstra/internal/run"
	"okstra/schemas"
)

const keptFindingsKey = "findings/kept"

// KeepFindings makes findings that an earlier run has voted on this run's own, so that its report
// shows them and the operator can waive them. It is for a run that raises none.
func (l *Lead) KeepFindings(findings []schemas.Finding) error {
	if len(findings) == 0 {
		return nil
	}
	return l.journal.Once(keptFindingsKey, run.Tallied{Findings: findings})
}
