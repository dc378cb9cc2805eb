package crash

import (
	"path/filepath"
	"slices"
	"strconv"

	"okstra/e2e/internal/rig"
)

// A checkpoint is a copy of a lifecycle between two of its runs. A crash in a late run starts
// from there, so that the runs before it are not played again for each of its events.
type checkpoint struct {
	lifecycle
	saved string
	// ahead holds the runs that the copy lacks.
	ahead []journal
}

func newCheckpoint(l lifecycle, runs []journal) *checkpoint {
	c := &checkpoint{lifecycle: l, saved: l.t.TempDir(), ahead: runs}
	c.save()
	return c
}

// before puts the lifecycle back to the start of a run. Runs are asked for in order.
func (c *checkpoint) before(run string) {
	c.restore()
	if i := slices.IndexFunc(c.ahead, func(j journal) bool { return j.run == run }); i != 0 {
		c.crash(point{run: c.ahead[i-1].run, event: len(c.ahead[i-1].events)})
		c.ahead = c.ahead[i:]
		c.save()
	}
}

func (c *checkpoint) save() { c.eachFolder(func(live, saved string) { rig.Restore(c.t, live, saved) }) }
func (c *checkpoint) restore() {
	c.eachFolder(func(live, saved string) { rig.Restore(c.t, saved, live) })
}

func (c *checkpoint) eachFolder(visit func(live, saved string)) {
	for i, live := range []string{c.Dir, c.Home, c.gh.Dir} {
		visit(live, filepath.Join(c.saved, strconv.Itoa(i)))
	}
}
