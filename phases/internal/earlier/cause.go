package earlier

import (
	"okstra/internal/list"
	"okstra/internal/run"
	"okstra/phases/internal/route"
	"okstra/schemas"
)

// Cause returns the leading cause of the task's latest error analysis, if the vote upheld it.
func Cause(h run.History) string {
	s, _ := h.Latest(route.ErrorAnalysis)
	diagnosis, ok := Diagnoses.Of(s)
	if !ok || s.Outcome.Verdict != CauseFound {
		return ""
	}
	leading, _ := list.Find(diagnosis.Causes, func(c schemas.Cause) bool { return c.ID == diagnosis.LeadingCause })
	return leading.Statement
}

// Diagnoses is the product of error analysis.
var Diagnoses = run.Product[schemas.Diagnosis]{Name: "diagnosis", Type: route.ErrorAnalysis}

// CauseFound is the verdict of an error analysis whose leading cause holds.
const CauseFound = "cause-found"
