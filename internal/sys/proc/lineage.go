package proc

import (
	"context"
	"os"
	"slices"
)

// A Lineage is the processes above one, its parent first.
type Lineage []ID

// Ancestors returns the lineage of this process.
func Ancestors() Lineage {
	var lineage Lineage
	for p, ok := inspect(os.Getppid()); ok && p.PID > 1 && !slices.Contains(lineage, p.ID); p, ok = inspect(p.parent) {
		lineage = append(lineage, p.ID)
	}
	return lineage
}

// Has reports whether the process that now has pid is of the lineage.
func (l Lineage) Has(pid int) bool {
	return slices.ContainsFunc(l, func(id ID) bool { return id.PID == pid && id.Alive() })
}

type lineageKey struct{}

// WithLineage says that work under ctx is done for those processes. One with no terminal of its own takes theirs.
// It is no variable of the environment, since workers and checks would inherit that.
func WithLineage(ctx context.Context, l Lineage) context.Context {
	return context.WithValue(ctx, lineageKey{}, l)
}

// LineageOf returns what [WithLineage] gave ctx, if anything.
func LineageOf(ctx context.Context) Lineage {
	l, _ := ctx.Value(lineageKey{}).(Lineage)
	return l
}
