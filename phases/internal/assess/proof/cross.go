package proof

import (
	"context"

	"okstra/phases/lead"

	"okstra/phases/internal/assess/gate"
)

// A Cross is the tests of one change on the code of another.
type Cross struct {
	// Name tells the crosses of one run apart, and must be fit for a file name.
	Name    string
	Command string
	// The tree is the commit Tests, with Paths as they are in the commit Code, and then Written over it.
	Tests, Code string
	Paths       []string
	Written     map[string]string
}

// RunCross runs the command in a throw-away checkout, as it would be run at the head of a change.
func RunCross(ctx context.Context, l *lead.Lead, x Cross) (gate.Check, error) {
	r := newProver(ctx, l, Change{Name: x.Name, Base: x.Tests, Head: x.Code})
	return r.runIn(ctx, checkout{purpose: "cross", commit: x.Tests, fromHead: x.Paths, written: x.Written}, gate.Check{Kind: gate.Green, Command: x.Command})
}
