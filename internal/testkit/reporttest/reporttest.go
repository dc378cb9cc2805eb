// Package reporttest holds a made-up report that uses every kind of content, and compares output with golden files.
package reporttest

import (
	_ "embed"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"okstra/internal/sys/disk"
	"okstra/schemas"
)

//go:embed sample.json
var sample []byte

var update = flag.Bool("update", false, "rewrite the golden files")

// Sample returns a fresh copy of the report.
func Sample(t testing.TB) schemas.Report {
	t.Helper()
	var r schemas.Report
	if err := json.Unmarshal(sample, &r); err != nil {
		t.Fatal(err)
	}
	return r
}

// Golden compares got with testdata/name, or writes that file under -update.
func Golden(t testing.TB, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := disk.Write(path, []byte(got)); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s differs; if that is meant, run the test with -update:\n%s", path, diff)
	}
}
