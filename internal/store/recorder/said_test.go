package recorder

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/schemas"
)

func TestARunStoresEachSentenceOnceWithoutSecretsAndUnderASum(t *testing.T) {
	const secret = "hunter2-hunter2"
	t.Setenv("API_TOKEN", secret)
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	st := store.Open(t.TempDir())
	must(st.SaveBrief("g/t", "A task", "A task"))
	r, err := Create(st, "g/t", "fix", nil)
	must(err)
	must(r.Record(run.Started{Setup: run.Setup{Ref: r.Ref()}}))
	must(r.Notice("First: %s.", say.F("it said %s", secret)))
	must(r.Close())
	r, err = Open(st, r.Ref(), nil)
	must(err)
	must(r.Notice("Again: %s.", say.F("it said %s", secret)))
	must(r.Close())

	s, err := st.Load(r.Ref())
	must(err)
	inner := "it said [redacted API_TOKEN]"
	want := say.Sentences{
		{ID: "First: %s.", Args: []string{inner}}, {ID: "it said %s", Args: []string{"[redacted API_TOKEN]"}}, {ID: "Again: %s.", Args: []string{inner}},
	}
	if diff := cmp.Diff(want, s.Said); diff != "" {
		t.Error(diff)
	}
	path := filepath.Join(string(r.Dir()), "journal.jsonl")
	journal, err := os.ReadFile(path)
	must(err)
	if bytes.Contains(journal, []byte(secret)) {
		t.Error("the journal has the secret")
	}
	must(os.WriteFile(path, bytes.Replace(journal, []byte(`"id":"Again`), []byte(`"id":"Agein`), 1), 0o600))
	if _, err := st.Load(r.Ref()); err == nil {
		t.Error("a damaged id went unnoticed")
	}
}

func TestATasksSummaryHasTheSentencesOfItsQuestions(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	st := store.Open(t.TempDir())
	r, err := Create(st, "g/t", "fix", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	started := r.Record(run.Started{Setup: run.Setup{Ref: r.Ref(), SaidByID: true}})
	_, raised := r.Raise(schemas.Clarification{Key: "go-on", Question: schemas.Question{Statement: say.F("Go on with %s?", "alpha")}})
	summary, read := os.ReadFile(filepath.Join(st.TaskDir("g/t"), "task.json"))
	if err := errors.Join(started, raised, read); err != nil {
		t.Fatal(err)
	}
	if task, _ := st.Task("g/t"); !task.SaidByID || !bytes.Contains(summary, []byte(`"Go on with %s?"`)) {
		t.Errorf("got %s", summary)
	}
}
