package frozen

import (
	"io/fs"
	"slices"
	"testing"

	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/schemas"
)

func TestARunCopiesAndPinsItsCommonRoleAndDutyPromptsAndGoesOnWithThose(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	st, s := store.Open(t.TempDir()), run.State{Setup: run.Setup{Ref: run.Ref{Task: "shop/bug", Type: "sample", Seq: 1}}}
	dir := st.Dir(s.Ref)
	pinned, err := Prompts(dir, run.Profile{Roles: []run.Seat{{Duty: "diagnosis"}}, Duties: []string{"fix"}, Rounds: 1})
	if s.Contracts = pinned.Contracts; err != nil || Check(st, s) != nil {
		t.Fatal(err, Check(st, s))
	}
	for _, path := range []string{"contract.md", "duties/diagnosis.md", "duties/fix.md", "duties/vote.md"} {
		content, err := fs.ReadFile(Templates(dir, s, "fix"), path)
		if err != nil || !slices.Contains(s.Contracts, run.Contract{Path: path, SchemaVersion: schemas.Version, SHA256: sum(content)}) {
			t.Errorf("%s is not pinned with its schema version and digest: %v", path, err)
		}
	}

	// As if an older okstra, with other words, had begun the run.
	older := []byte("Older words.")
	s.Contracts[0].SHA256 = sum(older)
	if err := disk.Write(dir.Path(folder, s.Contracts[0].Path), older); err != nil {
		t.Fatal(err)
	}
	if got, _ := fs.ReadFile(Templates(dir, s, "fix"), s.Contracts[0].Path); string(got) != string(older) || Check(st, s) != nil {
		t.Errorf("it goes on with %.40q: %v", got, Check(st, s))
	}
}
