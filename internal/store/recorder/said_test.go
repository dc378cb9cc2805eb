package recorder

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/lang/say"
	"okstra/internal/run"
	"okstra/internal/store"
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
