package finalverification

import (
	"context"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/store"
	"okstra/phases/internal/assess/proof"
	"okstra/phases/internal/ledger"
	"okstra/phases/internal/worktree"
)

// sizeDiff tells a dry run how much of the work its workers will be shown. Stages are added up, since to merge them is an effect.
func sizeDiff(ctx context.Context, a *lead.Admission, st *store.Store, work ...ledger.Record) {
	if !a.DryRun {
		return
	}
	var whole strings.Builder
	for _, r := range work {
		part, _ := worktree.Project(st).Diff(ctx, r.Base, r.Head) // commits that were squashed and collected are left out of the estimate
		whole.WriteString(part)
	}
	a.DiffBytes = proof.ShownBytes(whole.String())
}
