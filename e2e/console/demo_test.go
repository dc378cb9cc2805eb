package console

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

// only returns a PATH with nothing but these programs, so that a handoff finds no gh.
func only(t *testing.T, programs ...string) string {
	t.Helper()
	dir := t.TempDir()
	for _, program := range programs {
		path, err := exec.LookPath(program)
		if err == nil {
			err = os.Symlink(path, filepath.Join(dir, program))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestTheWholeDemoByKeyboard(t *testing.T) {
	d := sitAt(t, 160, 48)
	dir := gittest.TempDir(t)
	d.Start("env", "PATH="+only(t, "sh", "git", "tmux"), rig.Binary, "demo", "all", "--fast", "--dir", dir)
	d.see("the workers are scripted", "What should a customer get", listening)
	d.press("Enter", "cause-found", "s start implementation-option-selection")
	d.press("s", "Pick a direction", listening)
	d.press("Enter", "s start implementation-planning")
	d.press("s", deciding, "passed-with-dissent")
	d.press("4", "[Votes]", "P-Rb-1 · dissent", "scripted-c DISAGREE")
	d.press("a", "$ sh test.sh", "y approve")
	d.press("y", "s start implementation ·")
	d.press("s", "Still to build: stage 2.", completed, "s start")
	d.press("s", "✗ FAIL", "✗ failed", "d diff")

	d.press("d", "2 files · +9 -2", `+     echo "500 $body"`, "F-001 The response shows the shell's error to the customer")
	d.press("Right", "› test/error_log_test.sh", "+ . ./test/expect.sh")
	d.press("Escape", "s start implementation")
	d.press("s", "s start final-verification")
	d.press("s", "s start release-handoff")

	d.press("s", "› 1 push", listening)
	d.press("Enter", "› 3 stack", listening)
	d.press("Enter", "› 1 main", listening)
	d.press("Enter", "› 1 accept", "Stage 1: ", "## Summary", listening)
	d.press("Enter", "› 1 accept", "Stage 2: ", "Builds on stage 1", listening)
	d.press("Enter", completed)
	d.press("Escape", "done · release-handoff")
	d.press("h", "8 runs")
	d.quit(0)

	pushed, err := exec.Command("git", "-C", filepath.Join(dir, "origin.git"), "log", "--all", "--format=%s").Output()
	if err != nil {
		t.Fatal(err)
	}
	rig.Contains(t, "the origin's history", string(pushed), "fix: keep the cause of a 500 out of the response")
}
