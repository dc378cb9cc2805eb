package cite

import (
	"os"
	"path/filepath"
	"testing"

	"okstra/schemas"
)

func TestLocate(t *testing.T) {
	root := t.TempDir()
	for name, content := range map[string]string{"old/a.go": "package a\n", "new/a.go": "package a\n\n\nvar total = sum / count\n", "outside.go": "x\n"} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	trees := []string{filepath.Join(root, "old"), filepath.Join(root, "new")}
	for _, tt := range []struct {
		name, path, quote, want string
		line                    int
	}{
		{"the tree that has the code, at its line today", "a.go", "var total = sum / count", "new/a.go", 4},
		{"code that is gone", "a.go", "var mean = average(items)", "old/a.go", 2},
		{"a file that is gone", "b.go", "package b", "", 0},
		{"a path that leaves the tree", "../outside.go", "x", "", 0},
	} {
		path, line, err := Locate(trees, schemas.Citation{Path: tt.path, Line: 2, Quote: tt.quote})
		if (err != nil) != (tt.want == "") || err == nil && (path != filepath.Join(root, tt.want) || line != tt.line) {
			t.Errorf("%s: got %s:%d, %v", tt.name, path, line, err)
		}
	}
}
