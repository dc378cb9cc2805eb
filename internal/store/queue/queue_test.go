package queue

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestMove(t *testing.T) {
	for position, want := range map[int]string{-5: "Xcabd", 1: "Xcabd", 2: "Xacbd", 3: "Xabcd", 4: "Xabdc", 99: "Xabdc"} {
		q := &Queue{}
		for task := range strings.SplitSeq("aXbcd", "") {
			q.Entries = append(q.Entries, Entry{ID: ID{Task: task}})
		}
		q.Entries[1].Starts = 1
		if q.Move(ID{Task: "X"}, position) == nil || q.Move(ID{Root: "/other", Task: "c"}, position) == nil {
			t.Error("a task that does not wait was moved")
		}
		got, err := "", q.Move(ID{Task: "c"}, position)
		for _, e := range q.Entries {
			got += e.Task
		}
		if got != want || err != nil {
			t.Errorf("to %d: %s, %v; want %s", position, got, err, want)
		}
	}
}

func TestATaskKeepsItsEnvironmentButNoSecretIsStored(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	id := ID{"/shop", "default/bug"}
	err := Edit(t.Context(), func(q *Queue) error {
		name := q.Keep([]string{"PATH=/shop/bin", "API_TOKEN=first-value-of-it", "DB=postgres://me:hunter2hunter2@db/x", "TMUX=old"})
		q.Entries = []Entry{{ID: id, Environment: name}}
		return nil
	})
	q, unread := Read()
	stored, _ := os.ReadFile(path(entriesFile))
	if err != nil || unread != nil || strings.Contains(string(stored), "first-value") || strings.Contains(string(stored), "hunter2") {
		t.Fatalf("%v, %v:\n%s", err, unread, stored)
	}
	got := q.Environments[q.Find(id).Environment].With([]string{"PATH=/other/bin", "API_TOKEN=second", "OTHER_TOKEN=theirs", "VIRTUAL_ENV=/other", "TMUX=new"})
	if want := []string{"PATH=/shop/bin", "API_TOKEN=second", "TMUX=new"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if err := Edit(t.Context(), func(q *Queue) error { q.Remove(id); return nil }); err != nil {
		t.Fatal(err)
	}
	if q, _ = Read(); len(q.Environments) > 0 {
		t.Errorf("an environment has outlasted its entry: %v", q.Environments)
	}
}

func TestAPlaceLastsAsLongAsItsLock(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	id := ID{"/a shop\nof mine", "default/bug"}
	leave, err := Occupy(id)
	if err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path("working", "of-a-killed-lead"), []byte("default/dead\n/shop"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := Working(); !slices.Equal(got, []ID{id}) {
		t.Errorf("working: %v", got)
	}
	leave()
	if left, _ := os.ReadDir(path("working")); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestOnlyAnAnswerThatBeganAfterALimitLiftsIt(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	now := time.Now()
	Meet("claude", Limit{Met: now, Until: now, Undecided: true})
	Pass("claude", now.Add(-time.Second))
	if limit := LimitOf("claude"); !limit.HoldsQueue(now.Add(time.Minute)) || limit.HoldsQueue(now.Add(undecidedLife)) {
		t.Errorf("the limit is %+v", limit)
	}
	if Pass("claude", now.Add(time.Second)); LimitOf("claude").HoldsQueue(now) {
		t.Error("the limit was not lifted")
	}
}
