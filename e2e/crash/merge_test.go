package crash

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

func TestCrashSweepOfAMergeWithAMovedBase(t *testing.T) {
	t.Parallel()
	l, begun := newLifecycle(t, "fix"), point{run: "fix/001", event: 1}
	l.crash(begun)
	mate := gittest.At(t, gittest.TempDir(t))
	mate.Git("clone", "--quiet", "-c", "user.name=Mate", "-c", "user.email=mate@example.com", filepath.Join(l.Dir, "origin.git"), ".")
	mate.Commit("docs: move on", gittest.Files{"NOTE": "later\n"})
	mate.Git("push", "--quiet")
	start := newCheckpoint(l, nil)

	l.play().Want(0)
	want, events := l.ending(), l.journals()[0].events[begun.event:]
	rig.Contains(t, "the report without a crash", want.Reports[0], "the checks pass on the merge")
	at := func(key string) int {
		return slices.IndexFunc(events, func(event string) bool { return strings.Contains(event, `"key":"`+key) })
	}
	first, last := at("merge/merge-"), at("push/intent")
	if first < 0 || last < first {
		t.Fatalf("the merge is event %d, and the push's intent %d", first, last)
	}
	merging := slices.DeleteFunc(points(begun.run, last+1), func(p point) bool { return p.event <= first })
	for _, p := range sample(seeded(t), merging, 3) {
		start.restore()
		l.play(p.env()...).Want(-1)
		l.play().Want(0)
		if diff := cmp.Diff(want, l.ending(), byLine); diff != "" {
			t.Errorf("%+v: the ending differs (-whole +resumed):\n%s", p, diff)
		}
	}
}
