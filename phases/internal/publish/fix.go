package publish

import (
	"okstra/internal/run"
	"okstra/phases/internal/ledger"
)

// StoryOf tells the work of a fix, for the run s that ships it.
func StoryOf(s run.State, fix ledger.Fix) Story {
	return Story{
		Title: fix.Title, Symptom: SymptomOf(s), Cause: fix.Cause, Approach: fix.Approach,
		Risks: fix.ResidualRisks, Waivers: ledger.Lines(fix.Waived), Verdict: fix.Ran, Checks: fix.Checks,
	}
}
