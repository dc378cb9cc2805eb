package store

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"okstra/internal/run"
	"okstra/schemas"
)

func TestTheGroupsNextTaskIsTheFirstThatWaitsForNoOther(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	s := Open(t.TempDir())
	for key, after := range map[string][]string{"shop/a": {"shop/d"}, "shop/b": nil, "shop/c": nil, "shop/d": nil, "default/x": nil, "default/y": nil, "default/z": {"default/y"}} {
		if err := s.Adopt(schemas.FollowUp{Task: key, Idea: schemas.Idea{Title: key}, Type: "fix", After: after}); err != nil {
			t.Fatal(err)
		}
	}
	want := func(rule, key, next string) {
		t.Helper()
		if got := s.NextInGroup(key); got != next {
			t.Errorf("%s: after %s comes %q, want %q", rule, key, got, next)
		}
	}
	want("one that waits is passed over", "shop/c", "shop/b")
	want("one that waited for this task is free", "shop/d", "shop/a")
	want("the default group has no order", "default/x", "")
	want("but for a task that was made to follow", "default/y", "default/z")

	if err := os.WriteFile(s.contextOf("shop"), []byte("## Order of tasks\n- d\n- c\n- shop/new\n- b\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	want("the context's order comes first", "shop/d", "shop/c")
	if got := s.Before(Task{Key: "shop/b"}); !slices.Equal(got, []string{"shop/c", "shop/d", "shop/new"}) {
		t.Errorf("before shop/b come %q", got)
	}
	done := run.Summary{Ref: run.Ref{Task: "shop/c", Type: "fix", Seq: 1}, Finished: true, Next: schemas.Next{Status: schemas.NextTerminal}}
	if err := s.Update("shop/c", func(task *Task) error { task.Put(done); return nil }); err != nil {
		t.Fatal(err)
	}
	want("one that is done is passed over", "shop/d", "shop/new")
}

func TestALongContextLosesOldConclusionsBeforeTheOperatorsWords(t *testing.T) {
	var context strings.Builder
	context.WriteString("## Goal\nSell.\n")
	for i := range 2000 {
		fmt.Fprintf(&context, "- shop/t%d fix #1: PASS. It works.\n", i)
	}
	if got := fitted(context.String()); !strings.HasPrefix(got, "## Goal\nSell.") || !strings.Contains(got, "shop/t1999 ") || len(got) > longestKnowledge+100 {
		t.Errorf("%d bytes: %.60q", len(got), got)
	}
}
