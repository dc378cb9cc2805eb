package store

import (
	"os"
	"testing"

	"okstra/internal/sys/disk"
	"okstra/schemas"
)

func TestARecordsNumberIsTheHighestOnFilePlusOne(t *testing.T) {
	s := Open(t.TempDir())
	for _, name := range []string{"0002-a.md", "0007-b.md", "notes.md"} {
		if err := disk.Write(s.path(decisionsDir, name), []byte("# "+name)); err != nil {
			t.Fatal(err)
		}
	}
	if err := s.AddDecision(schemas.Decision{Title: "Use cents"}); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(s.path(decisionsDir, "0008-use-cents.md")); err != nil {
		t.Error(err)
	}
}
