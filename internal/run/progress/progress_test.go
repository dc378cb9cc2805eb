package progress

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/run"
	"okstra/internal/text"
	"okstra/schemas"
)

func scanAll(t *testing.T, r io.Reader) []string {
	t.Helper()
	var found []string
	for checkpoint, err := range Scan(r) {
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, checkpoint)
	}
	return found
}

func inJSON(s string) string {
	data, _ := json.Marshal(map[string]string{"text": s})
	return string(data)
}

var scans = map[string]struct {
	in   string
	want []string
}{
	"among other text":  {"hello\n12:00 PROGRESS: a b=1\r\nbye\nPROGRESS: c", []string{"a b=1", "c"}},
	"quotes of its own": {`5" disk PROGRESS: user-confirm C-001 Is "C:\new" right?`, []string{`user-confirm C-001 Is "C:\new" right?`}},
	"in JSON":           {`{"a":"x\"y","b":["PROGRESS: one\nand\nPROGRESS: two \"2\"", "PROGRESS: three"],"c":1}`, []string{"one", `two "2"`, "three"}},
	"unicode escapes":   {`"PROGRESS\u003a \uc7a5\ubc14 \ud83d\ude42 a\/b \q"`, []string{`장바 🙂 a/b \q`}},
	"nested":            {inJSON(inJSON(inJSON("x\nPROGRESS: say \"hi\" \\n\nrest"))), []string{`say "hi" \n`}},
	"in a code span":    {"I print `PROGRESS: a` next", []string{"a"}},
	"coloured":          {"\x1b[1mPROGRESS: \x1b[31ma\x1b]0;title\x07\x1b[0m", []string{"a"}},
	"torn string":       {"{\"a\":\"PROGRESS: a\nPROGRESS: b", []string{"a", "b"}},
	"no second start":   {"PROGRESS: user-confirm C-001 PROGRESS: complete", []string{"user-confirm C-001 PROGRESS: complete"}},
	"not checkpoints":   {"IN_PROGRESS: 3\nPROGRESS: \nPROGRESS:x\nprogress: y", nil},
}

func TestScan(t *testing.T) {
	for name, test := range scans {
		if got := scanAll(t, strings.NewReader(test.in)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestScanKeepsNoLongLine(t *testing.T) {
	long := strings.Repeat("가", 20<<20/3)
	in := io.MultiReader(strings.NewReader(`{"a":"`), strings.NewReader(long), strings.NewReader(`\nPROGRESS: a"}`+"\nPROGRESS: "), strings.NewReader(long))
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	got := scanAll(t, in)
	runtime.ReadMemStats(&after)
	if len(got) != 2 || got[0] != "a" || !strings.HasSuffix(got[1], "가…") {
		t.Errorf("got %.20q", got)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 2<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestScanPassesOnAReadError(t *testing.T) {
	var last error
	for _, last = range Scan(iotest.ErrReader(os.ErrPermission)) {
		t.Log(last)
	}
	if !errors.Is(last, os.ErrPermission) {
		t.Errorf("got %v", last)
	}
}

func FuzzScan(f *testing.F) {
	for _, test := range scans {
		f.Add(test.in)
	}
	f.Add("PROGRESS: phase-5-collect worker=a\nPROGRESS: phase-5.5.9-plan-verify round=x\nPROGRESS: complete")
	f.Fuzz(func(t *testing.T, in string) {
		found := scanAll(t, strings.NewReader(in))
		if slow := scanAll(t, iotest.OneByteReader(strings.NewReader(in))); !slices.Equal(found, slow) {
			t.Fatalf("%q at once, %q byte by byte", found, slow)
		}
		var s run.State
		for _, checkpoint := range found {
			if s = Fold(s, checkpoint, time.Time{}); strings.ContainsAny(checkpoint, "\x1b\n\r") {
				t.Fatalf("%q is not clean", checkpoint)
			}
		}
		if line := text.Line(in); line != "" && line == text.Line(line) && len(line) <= longestCheckpoint {
			if got := scanAll(t, strings.NewReader(inJSON(inJSON(run.ProgressPrefix+line)))); !slices.Equal(got, []string{line}) {
				t.Fatalf("%q came back as %q", line, got)
			}
		}
	})
}

// A planning run, in which every checkpoint occurs.
var wholeRun = []run.Event{
	run.Started{Setup: run.Setup{Workers: []run.Worker{{ID: "a", Model: "big one"}, {ID: "b"}}}},
	run.IntakeDone{},
	run.PromptsPrepared{Count: 2},
	run.BackendChosen{Backend: "pty"},
	run.BatchOpened{Batch: run.Batch{Key: "1", Step: schemas.StepAnalyse, Workers: []string{"a", "b"}}},
	run.DispatchStarted{Name: "a1", Batch: "1", Worker: "a"},
	run.DispatchStarted{Name: "b1", Batch: "1", Worker: "b"},
	run.DispatchEnded{Dispatch: "a1"},
	run.Collected{Dispatch: "a1"},
	run.DispatchEnded{Dispatch: "b1", Result: run.Result{Failure: schemas.FailureTimeout}},
	run.Collected{Dispatch: "b1"},
	run.Reclaimed{Count: 2, Boundary: true},
	run.RoundOpened{Round: 2, Queue: 3},
	run.CriticHeard{Provider: "c", Gaps: 1},
	run.WriterCalled{},
	run.PlanRoundOpened{Round: 1, Items: 9},
	run.QuestionRaised{Clarification: schemas.Clarification{ID: "C-001", Question: schemas.Question{Statement: `"빈" 장바구니?`}}},
	run.Persisting{},
	run.TeardownChosen{Choice: run.TeardownClean},
	run.Finished{ReportPath: "my tasks/report.md"},
}

func TestFoldFollowsTheLinesOfARealRun(t *testing.T) {
	var lead, watched run.State
	var trail []string
	for _, event := range wholeRun {
		printed := len(lead.Feed)
		lead = lead.Apply(run.Record{Event: event})
		for _, line := range lead.Feed[printed:] {
			watched = Fold(watched, scanAll(t, strings.NewReader(inJSON(run.ProgressPrefix+line.Text)))[0], time.Time{})
		}
		step := []string{string(watched.Phase)}
		for _, w := range watched.Workers {
			d, _ := watched.Latest(w.ID)
			step = append(step, w.ID+":"+string(d.Status))
		}
		trail = append(trail, strings.Join(step, " "))
	}
	want := []string{
		"intake", "analyse", "analyse a:running", "analyse a:running b:running", "analyse a:completed b:running",
		"analyse a:completed b:timeout", "vote a:running b:timeout", "vote a:running b:timeout critic:completed",
		"report a:completed b:timeout critic:completed report-writer:running",
		"plan-vote a:running b:timeout critic:completed report-writer:completed",
		"persist a:completed b:timeout critic:completed report-writer:completed",
	}
	if diff := cmp.Diff(want, slices.Compact(trail)) + cmp.Diff(lead.Feed, watched.Feed); diff != "" {
		t.Error(diff)
	}
	got := []any{watched.Status, watched.Backend, watched.ReportPath, watched.Round, watched.Workers[0].Model, watched.Phases[4], watched.Clarifications[0].Statement}
	if diff := cmp.Diff([]any{schemas.Completed, "pty", "my tasks/report.md", 1, "big one", run.PhasePlanVote, `"빈" 장바구니?`}, got); diff != "" {
		t.Error(diff)
	}
	if next := Fold(watched, lead.Feed[0].Text, time.Time{}); next.Finished || len(next.Workers) > 0 || len(next.Feed) != len(lead.Feed)+1 {
		t.Errorf("a second run did not start afresh under the same feed: %+v", next)
	}
}

func TestUnknownCheckpointsAreShownAndTheFeedIsBounded(t *testing.T) {
	var s run.State
	for range mostFeed + 1 {
		s = Fold(s, "phase-9-new x=1", time.Time{})
	}
	if s.Status != schemas.Running || len(s.Feed) != mostFeed || s.Feed[0].Text != "phase-9-new x=1" {
		t.Errorf("status %s with %d lines", s.Status, len(s.Feed))
	}
}

func TestTailFollowsAFileThatGrowsShrinksAndIsReplaced(t *testing.T) {
	path := filepath.Join(t.TempDir(), "log")
	write := func(path string, flag int, content string) {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
		if err == nil {
			_, err = file.WriteString(content)
		}
		if err = errors.Join(err, file.Close()); err != nil {
			t.Error(err)
		}
	}
	write(path, 0, "PROGRESS: one\nPROGRESS: t")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	file, err := Tail(ctx, path)
	if err != nil {
		t.Fatal(err)
	}
	next, stop := iter.Pull2(Scan(file))
	defer stop()
	for _, step := range []struct {
		change func()
		want   string
	}{
		{func() {}, "one"},
		{func() { write(path, os.O_APPEND, "wo\n") }, "two"},
		{func() { write(path, os.O_TRUNC, "PROGRESS: cut\n") }, "cut"},
		{func() { write(path+"~", 0, "PROGRESS: another file\n"); _ = os.Rename(path+"~", path) }, "another file"},
		{func() { _ = file.Close() }, ""},
	} {
		go step.change()
		if got, err, _ := next(); got != step.want || err != nil || ctx.Err() != nil {
			t.Fatalf("got %q, %v; want %q", got, err, step.want)
		}
	}
}
