package desktop

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestEachEditorGetsTheLineInItsOwnWay(t *testing.T) {
	for editor, want := range map[string]string{
		"vim":                                  "+7|/a b.go",
		"emacsclient -t":                       "+7|/a b.go",
		"an-unknown-editor":                    "+7|/a b.go",
		"code --wait":                          "--goto|/a b.go:7",
		`"/Applications/My Tools/bin/code" -w`: "--goto|/a b.go:7",
		"/usr/bin/hx":                          "/a b.go:7",
		"env A=1 subl -w":                      "/a b.go:7",
		"goland.sh":                            "--line|7|/a b.go",
	} {
		if got := strings.Join(editorArgs(editor, "/a b.go", 7), "|"); got != want {
			t.Errorf("%s gets %s, want %s", editor, got, want)
		}
	}
}

func TestNamesStayText(t *testing.T) {
	dir := filepath.Join(t.TempDir(), `it's $(echo no) "x";`)
	if err := os.Mkdir(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("VISUAL", `printf '%s|'`)
	if out, err := Editor(dir, 3).Output(); err != nil || string(out) != "+3|"+dir+"|" {
		t.Errorf("the editor got %q: %v", out, err)
	}
	t.Setenv("SHELL", "pwd")
	words := append(Shell(dir, "100%s `true`"), "further", "words")
	if out, err := exec.Command(words[0], words[1:]...).Output(); err != nil || !strings.HasPrefix(string(out), "100%s `true`\n") || !strings.HasSuffix(string(out), filepath.Base(dir)+"\n") {
		t.Errorf("the shell printed %q: %v", out, err)
	}
}
