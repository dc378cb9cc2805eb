package crash

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"okstra/internal/run"
	"okstra/internal/testkit/gittest"
)

// A checkpoint is a copy of a lifecycle between two of its runs. A crash in a late run starts
// from there, so that the runs before it are not played again for each of its events.
type checkpoint struct {
	lifecycle
	saved string
	// events counts those that the copy has, and ahead holds the lengths of the runs that it lacks.
	events int
	ahead  []int
}

func newCheckpoint(l lifecycle, runLengths []int) *checkpoint {
	c := &checkpoint{lifecycle: l, saved: l.t.TempDir(), ahead: runLengths}
	c.save()
	return c
}

// before puts the lifecycle back to the start of the run that has event, and returns the number of events up to there.
// Events are asked for in order.
func (c *checkpoint) before(event int) int {
	c.restore()
	for ; len(c.ahead) > 1 && c.events+c.ahead[0] < event; c.ahead = c.ahead[1:] {
		c.play(point{event: c.ahead[0]}.env()...).Want(-1)
		c.events += c.ahead[0]
		c.save()
	}
	return c.events
}

func (c *checkpoint) save()    { c.eachFolder(func(live, saved string) { c.replace(saved, live) }) }
func (c *checkpoint) restore() { c.eachFolder(c.replace) }

func (c *checkpoint) eachFolder(visit func(live, saved string)) {
	for i, live := range []string{c.Dir, c.Home, c.gh.Dir} {
		visit(live, filepath.Join(c.saved, strconv.Itoa(i)))
	}
}

func (c *checkpoint) replace(dir, with string) {
	if err := os.RemoveAll(dir); err != nil {
		c.t.Fatal(err)
	}
	if output, err := exec.Command("cp", "-Rp", with, dir).CombinedOutput(); err != nil {
		c.t.Fatalf("%v: %s", err, output)
	}
}

// runLengths counts the events of each run, in the order of the runs.
func (l lifecycle) runLengths() []int {
	var journals [][]string
	for _, path := range l.files("journal.jsonl") {
		journals = append(journals, strings.SplitAfter(gittest.At(l.t, filepath.Dir(path)).Read("journal.jsonl"), "\n"))
	}
	started := func(journal []string) time.Time {
		var first run.Record
		if err := json.Unmarshal([]byte(journal[0]), &first); err != nil {
			l.t.Fatal(err)
		}
		return first.At
	}
	slices.SortFunc(journals, func(a, b []string) int { return started(a).Compare(started(b)) })
	lengths := make([]int, len(journals))
	for i, journal := range journals {
		lengths[i] = len(journal) - 1 // nothing follows the last line's end
	}
	return lengths
}
