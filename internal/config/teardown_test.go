package config_test

import (
	"os"
	"path/filepath"
	"testing"

	"okstra/internal/config"
	"okstra/internal/sys/disk"
)

func TestSaveTeardownChangesNothingElse(t *testing.T) {
	for before, want := range map[string]string{
		"":                                       "teardown: clean\n",
		"# mine\nwriter: a":                      "# mine\nwriter: a\nteardown: clean\n",
		"teardown: ask # why\r\nwriter: a\r\n":   "teardown: clean # why\r\nwriter: a\r\n",
		"teardown:   'keep'\n":                   "teardown: clean\n",
		"teardown:\nwriter: a\n":                 "teardown: clean\nwriter: a\n",
		`{"writer": "a"}`:                        `{"teardown": "clean", "writer": "a"}`,
		"  writer: a\n  # indented throughout\n": "",
	} {
		t.Setenv("XDG_CONFIG_HOME", t.TempDir())
		path := filepath.Join(disk.ConfigHome(), "config.yaml")
		if before != "" {
			if err := disk.Write(path, []byte(before)); err != nil {
				t.Fatal(err)
			}
		}
		err := config.SaveTeardown("clean")
		if refused := want == ""; refused != (err != nil) {
			t.Errorf("%q: error %v", before, err)
		} else if refused {
			want = before
		}
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%q became %q, want %q", before, got, want)
		}
	}
}
