package proof

import (
	"context"

	"okstra/phases/lead"

	"okstra/phases/internal/assess/gate"
)

// RunAtHead runs what must pass at the head of a change, and no more. It is for a merge of work whose parts each passed the whole gate.
func RunAtHead(ctx context.Context, l *lead.Lead, c Change) (ran gate.Checks, err error) {
	r := newProver(ctx, l, c)
	if ran, err = r.checkAll(ctx, r.at(c.Head), c.AtHead(l.Config)); err != nil {
		return nil, err
	}
	return ran, r.markFailuresOfBase(ctx, ran)
}
