package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"okstra/internal/run"
	"okstra/schemas"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// live returns a store with a run of two records, and what its journal holds.
func live(t testing.TB) (*Store, *Journal, []byte) {
	s := Open(t.TempDir())
	must(t, s.SaveBrief("g/a", "A", "brief"))
	j, err := s.NewRun("g/a", "x")
	must(t, err)
	t.Cleanup(func() { _ = j.Close() })
	_, err = j.Append(run.Record{Seq: 1, Event: run.Started{}}, run.Record{Seq: 2, Event: run.Noticed{Text: "hello"}})
	must(t, err)
	data, _ := os.ReadFile(j.Dir.journal())
	return s, j, data
}

func TestKeysStayInside(t *testing.T) {
	s, _, _ := live(t)
	must(t, os.Symlink(t.TempDir(), s.path("tasks", "link")))
	for _, name := range []string{"..", "../a", "g/..", "/a", "g/a/b", "link/a"} {
		if key, err := s.Key(name); err == nil {
			t.Errorf("%q became %q", name, key)
		}
	}
}

func TestASecondHolderIsToldWhoAndCanPost(t *testing.T) {
	s, j, _ := live(t)
	if _, _, err := s.Reopen(j.Ref); !strings.Contains(fmt.Sprint(err), fmt.Sprint("process ", os.Getpid())) {
		t.Errorf("got %v", err)
	}
	go func() { _ = j.Serve(t.Context(), func(c run.Command) error { return errors.New("no " + c.Text) }) }()
	if err := s.Post(t.Context(), j.Ref, run.Command{Text: "way"}); fmt.Sprint(err) != "no way" {
		t.Errorf("got %v", err)
	}
}

func TestDamageIsNamedAndLeftAlone(t *testing.T) {
	for want, change := range map[string][2]string{"damaged at line 2": {"hello", "jello"}, "upgrade okstra": {`Version":1`, `Version":99`}} {
		s, j, data := live(t)
		data = bytes.Replace(data, []byte(change[0]), []byte(change[1]), 1)
		must(t, errors.Join(j.Close(), os.WriteFile(j.Dir.journal(), data, 0o600)))
		_, _, err := s.Reopen(j.Ref)
		if after, _ := os.ReadFile(j.Dir.journal()); !strings.Contains(fmt.Sprint(err), want) || !bytes.Equal(after, data) {
			t.Errorf("got %v, want %q and the file unchanged", err, want)
		}
	}
}

func TestATornLastLineIsWrittenOver(t *testing.T) {
	s, j, data := live(t)
	must(t, errors.Join(j.Close(), os.WriteFile(j.Dir.journal(), data[:len(data)-5], 0o600)))
	j, _, err := s.Reopen(j.Ref)
	must(t, err)
	_, err = j.Append(run.Record{Seq: 2, Event: run.Resumed{}})
	must(t, errors.Join(err, j.Close()))
	if state, err := s.Load(j.Ref); err != nil || state.Records != 2 || state.Notices != nil {
		t.Errorf("got %+v, %v", state, err)
	}
}

func TestFollowersSeeALeadDie(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	s, j, _ := live(t)
	for state, err := range s.Follow(ctx, j.Ref) {
		if must(t, err); state.Status == schemas.Interrupted {
			break
		}
		_ = j.Close()
	}
	s, j, _ = live(t)
	must(t, os.Remove(s.path("tasks", "g/a", manifestFile))) // so that it is rebuilt from the journal
	for tasks, err := range s.FollowTasks(ctx) {
		if must(t, err); tasks[0].Runs[0].Status == schemas.Interrupted {
			break
		}
		_ = j.Close()
	}
	must(t, ctx.Err())
}

func FuzzJournal(f *testing.F) {
	_, _, data := live(f)
	f.Add(data)
	f.Add([]byte("null\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		var r reader
		if _ = r.fold(bytes.NewReader(data)); bytes.Count(data[:r.offset], []byte("\n")) != r.state.Records {
			t.Errorf("%d records in %q", r.state.Records, data[:r.offset])
		}
	})
}

func BenchmarkTasks(b *testing.B) {
	s := Open(b.TempDir())
	for i := range 1000 {
		must(b, s.Update(fmt.Sprint("g/", i), func(t *Task) error {
			t.Put(run.Summary{Status: schemas.Completed})
			return nil
		}))
	}
	for b.Loop() {
		s.Tasks()
	}
}
