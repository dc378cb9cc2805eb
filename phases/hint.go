package phases

import (
	"slices"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/phases/internal/projectmap"
	"okstra/prompts"
	"okstra/schemas"
)

// mapHint returns the project's map for a step whose workers look at the git tree named, or nothing.
// Voters and writers are told where to look, and an analysis picks its own basis with --build-on.
func mapHint(st *store.Store, t TaskType, step schemas.Step, tree string) []prompts.Attachment {
	if slices.Contains([]schemas.Step{schemas.StepVote, schemas.StepPlanVote, schemas.StepReport}, step) ||
		slices.ContainsFunc(t.Options, func(o run.Option) bool { return o.Name == "build-on" }) {
		return nil
	}
	drawn, found := projectmap.Newest(st)
	if !found {
		return nil
	}
	saw, err := snapshotStep.Result(drawn)
	return []prompts.Attachment{projectmap.Hint(drawn, err == nil && tree != "" && saw.Baseline.Tree == tree)}
}
