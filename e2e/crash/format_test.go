package crash

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
)

// testdata/format-1 is the task of an `okstra demo all` (scripted workers), as format 1 stored it.
// Every later version must open it, so it is never written again.
const storedTask = "shop/empty-cart"

// withStoredTask returns the demo's project, with the stored task in it.
func withStoredTask(t *testing.T) (*rig.Project, gittest.Repo) {
	p := rig.In(t, gittest.At(t, gittest.TempDir(t)))
	p.Okstra("demo", "project-analysis", "--fast", "--dir", p.Dir).Want(0)
	p.Cwd = filepath.Join(p.Dir, "project")
	task := gittest.At(t, filepath.Join(p.Cwd, ".okstra", "tasks", storedTask))
	if err := os.CopyFS(task.Dir, os.DirFS("testdata/format-1")); err != nil {
		t.Fatal(err)
	}
	return p, task
}

func TestFormat1Opens(t *testing.T) {
	t.Parallel()
	p, task := withStoredTask(t)
	p.Okstra("list", storedTask).Want(0, "error-analysis", "FAIL", "release-handoff")
	for taskType, seq := range map[string]string{
		"error-analysis": "001", "implementation-option-selection": "001", "implementation-planning": "001",
		"implementation": "003", "final-verification": "001", "release-handoff": "001",
	} {
		shown := p.Okstra("show", storedTask, "--type", taskType, "--json").Want(0).Stdout
		rig.KeepsJSON(t, taskType, shown, task.Read(filepath.Join("runs", taskType, seq, "report.json")))
		p.Okstra("verify", storedTask, "--type", taskType).Want(0)
	}
}

func TestFormat1Resumes(t *testing.T) {
	t.Parallel()
	p, task := withStoredTask(t)
	const journal = "runs/error-analysis/001/journal.jsonl"
	analysed, _, _ := strings.Cut(task.Read(journal), `"type":"round-opened"`)
	if err := os.RemoveAll(filepath.Join(task.Dir, "runs")); err != nil {
		t.Fatal(err)
	}
	task.Write(gittest.Files{journal: analysed})

	result := p.Okstra("resume", storedTask).Want(0, "phase-5.5-convergence round=1 queue=5")
	if strings.Contains(result.Stdout, "phase-4-dispatch") {
		t.Errorf("the stored analyses were dispatched again:\n%s", result.Stdout)
	}
}
