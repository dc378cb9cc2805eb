package crash

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestACrashInTheMiddleOfAStackRepeatsNoPushPullRequestOrEdit(t *testing.T) {
	t.Parallel()
	l := newLifecycle(t)
	start := newCheckpoint(l, nil)
	// The links are part of what a crash must not change, and so is the number of edits that made them.
	result := func() []any {
		edits := slices.DeleteFunc(l.gh.Calls(), func(call []string) bool { return !slices.Contains(call, "--method=PATCH") })
		return []any{l.ending(), l.gh.PRs(), len(edits)}
	}
	l.play().Want(0)
	want, lengths := result(), l.runLengths()
	if prs := l.gh.PRs(); len(prs) != 2 || !strings.Contains(prs[0].Body, "/pull/2") || want[2] != 1 {
		t.Fatalf("without a crash, there are %v edits of: %+v", want[2], prs)
	}
	handoff := l.files("../../release-handoff/001/journal.jsonl")[0]
	journal := strings.Split(read(t, handoff), "\n")
	before := l.events() - lengths[len(lengths)-1]
	start.ahead = lengths
	for i, event := range journal {
		// A torn record of an act is a crash between the act and its record.
		for _, key := range []string{"push/stage-1", "pr/stage-1", "push/stage-2", "pr/stage-2", "link/stage-1", "worktrees-kept"} {
			if !strings.Contains(event, `"key":"`+key+`"`) {
				continue
			}
			crash := point{event: before + i + 1, torn: true}
			crash.event -= start.before(crash.event)
			l.play(crash.env()...).Want(-1)
			if cut := read(t, handoff); strings.Count(cut, "\n") != i {
				t.Fatalf("the crash at %s left %d events, want %d", key, strings.Count(cut, "\n"), i)
			}
			l.play().Want(0)
			if diff := cmp.Diff(want, result()); diff != "" {
				t.Errorf("%s: the ending differs (-whole +resumed):\n%s", key, diff)
			}
		}
	}
}

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}
