package audit

import (
	"context"

	"okstra/internal/run"
)

// BeforeWriter notes the operator's repository as it is before the first writer of the batch with key starts.
func (g *Guard) BeforeWriter(ctx context.Context, key string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if _, noted := g.outlines[key]; !noted {
		if outline, err := g.journal.Store.Workspace().Outline(ctx); err == nil { // a project that is no repository has none
			g.outlines[key] = outline
		}
	}
}

// auditOperators reports what changed in the operator's repository while writers ran. The operator may have been
// working there, so nothing is undone and nobody is blamed.
func (g *Guard) auditOperators(ctx context.Context, batch run.Batch) error {
	before, noted := g.outlines[batch.Key]
	if !noted {
		return nil
	}
	now, err := g.journal.Store.Workspace().Outline(ctx)
	if err != nil {
		return g.journal.Notice("Your repository could not be compared with how it was before the %s step: %v.", batch.Step, err)
	}
	if changes := now.Since(before); changes != nil {
		return g.journal.Notice("Your own repository changed during the %s step: %s. Nothing was undone. If that was not you, read the workers' logs.", batch.Step, some(changes))
	}
	return nil
}
