package publish

import (
	"okstra/internal/run"
	"okstra/phases/internal/shipping"
)

// StoryOf tells the work of a fix, for the run s that ships it.
func StoryOf(s run.State, fix shipping.Fix) Story {
	return Story{
		Title: fix.Title, Symptom: SymptomOf(s), Cause: fix.Cause, Approach: fix.Approach,
		Risks: fix.ResidualRisks, Waivers: shipping.Lines(fix.Waived), Verdict: fix.Ran, Checks: fix.Checks,
	}
}
