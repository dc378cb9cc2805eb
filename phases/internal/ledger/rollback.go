package ledger

import "okstra/internal/lang/say"

// A Rollback says how a stage could be undone. It never bears on a verdict.
type Rollback struct {
	Status  RollbackStatus `json:"status"`
	Command string         `json:"command,omitempty"`
	Why     string         `json:"why,omitempty"`
}

// RollbackStatus says whether okstra knows how to undo a stage.
type RollbackStatus string

// The statuses. With advice, a person has to see to it.
const (
	RollbackOK            RollbackStatus = "ok"
	RollbackNotApplicable RollbackStatus = "not-applicable"
	RollbackAdvice        RollbackStatus = "advice"
)

func (r Rollback) String() string {
	switch {
	case r.Status == "":
		return ""
	case r.Command == "":
		return say.F("%s: %s", r.Status, r.Why)
	case r.Why == "":
		return say.F("%s: `%s`", r.Status, r.Command)
	default:
		return say.F("%s: `%s` (%s)", r.Status, r.Command, r.Why)
	}
}
