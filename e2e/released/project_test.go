// Package released holds today's okstra to what the release printed and stored. See testdata/README.md.
package released

import (
	"cmp"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/ghtest"
	"okstra/internal/testkit/gittest"
)

var binary = flag.String("okstra", "", "test this `binary` instead of today's")

func TestMain(m *testing.M) { rig.Main(m) }

var useChosenBinary = sync.OnceFunc(func() { rig.Binary = cmp.Or(*binary, rig.Binary) })

const (
	fixture = "testdata/format-1"
	// originalFolder is where the release wrote the fixture. Its journals name worktrees below it.
	originalFolder = "/tmp/okstra-format-1"
	settings       = "workers: [alpha, beta]\nqa: {first: sh qa.sh first, second: sh qa.sh second}"

	errorAnalysis     = "error-analysis"
	optionSelection   = "implementation-option-selection"
	planning          = "implementation-planning"
	implementation    = "implementation"
	finalVerification = "final-verification"
	handoff           = "release-handoff"
)

// A project is the fixture's repository, in a folder that also holds its origin and okstra's state.
type project struct {
	*rig.Project
	t      *testing.T
	folder gittest.Repo
	gh     ghtest.Double
}

// A worktree is one that the release left on disk.
type worktree struct {
	// Dir is relative to the folder.
	Dir, Branch, Head string
	Uncommitted       gittest.Files `json:",omitempty"`
}

func projectIn(t *testing.T, folder string) *project {
	t.Helper()
	useChosenBinary()
	p := &project{Project: rig.In(t, gittest.At(t, filepath.Join(folder, "project"))), t: t, folder: gittest.At(t, folder), gh: ghtest.New(t)}
	p.Env = append(p.Env, "PATH="+p.gh.Path(), "XDG_STATE_HOME="+filepath.Join(folder, "state"),
		"GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	p.Configure(settings)
	p.Script(agreeable(t))
	return p
}

// upgraded returns the fixture where the release left it. Tests take turns at that folder, across processes too.
func upgraded(t *testing.T) *project {
	t.Helper()
	p := restore(t, claimOriginalFolder(t))
	p.restoreWorktrees()
	return p
}

// copied returns the fixture in a folder of the test's own, with no worktrees.
func copied(t *testing.T) *project {
	t.Helper()
	return restore(t, gittest.TempDir(t))
}

func claimOriginalFolder(t *testing.T) string {
	t.Helper()
	if resolved, _ := filepath.EvalSymlinks(filepath.Dir(originalFolder)); resolved != filepath.Dir(originalFolder) {
		t.Skipf("%s is a link here, so the fixture cannot be put where it was written", filepath.Dir(originalFolder))
	}
	lock := flock.New(originalFolder+".lock", flock.SetPermissions(0o644))
	must(t, lock.Lock())
	t.Cleanup(func() {
		_ = os.RemoveAll(originalFolder)
		_ = lock.Close()
	})
	must(t, os.RemoveAll(originalFolder))
	must(t, os.Mkdir(originalFolder, 0o700))
	return originalFolder
}

func restore(t *testing.T, folder string) *project {
	t.Helper()
	p := projectIn(t, folder)
	bundle, err := filepath.Abs(filepath.Join(fixture, "repository.bundle"))
	must(t, err)
	p.folder.Git("init", "--quiet", "--bare", "--initial-branch=main", "origin.git")
	p.folder.Git("init", "--quiet", "--initial-branch=main", "project")
	p.Git("fetch", "--quiet", "--update-head-ok", bundle, "refs/*:refs/*")
	p.Git("reset", "--quiet", "--hard")
	p.Git("config", "user.name", "okstra demo")
	p.Git("config", "user.email", "demo@okstra.invalid")
	p.Git("remote", "add", "origin", filepath.Join(folder, "origin.git"))
	p.Git("push", "--quiet", "origin", "refs/remotes/origin/*:refs/heads/*")
	p.Write(gittest.Files{".git/info/exclude": "/.okstra/\n"})
	must(t, os.CopyFS(filepath.Join(p.Dir, ".okstra", "tasks"), os.DirFS(filepath.Join(fixture, "tasks"))))
	return p
}

func (p *project) restoreWorktrees() {
	p.t.Helper()
	for _, w := range stored[[]worktree](p.t, "worktrees.json") {
		dir := filepath.Join(p.folder.Dir, w.Dir)
		if w.Branch == "" {
			p.Git("worktree", "add", "--quiet", "--detach", dir, w.Head)
		} else {
			p.Git("worktree", "add", "--quiet", dir, w.Branch)
		}
		gittest.At(p.t, dir).Write(w.Uncommitted)
	}
}

func (p *project) run(taskType, task string, args ...string) rig.Result {
	p.t.Helper()
	return p.Okstra(append([]string{"run", taskType, "--task", task}, args...)...)
}

// A storedRun is a run's folder, relative to that of the tasks: group/id/runs/type/number.
type storedRun string

func storedRuns(t *testing.T) (runs []storedRun) {
	t.Helper()
	dirs, _ := filepath.Glob(fixture + "/tasks/*/*/runs/*/*") // the pattern is well formed
	for _, dir := range dirs {
		runs = append(runs, storedRun(strings.TrimPrefix(dir, fixture+"/tasks/")))
	}
	if len(runs) == 0 {
		t.Fatal("the fixture has no runs")
	}
	return runs
}

func (r storedRun) task() string {
	task, _, _ := strings.Cut(string(r), "/runs/")
	return task
}

func (r storedRun) taskType() string { return filepath.Base(filepath.Dir(string(r))) }

// released returns a file of the run as the release left it, or "" if there is none.
func (r storedRun) released(name string) string {
	data, _ := os.ReadFile(filepath.Join(fixture, "tasks", string(r), name))
	return string(data)
}

func (p *project) journal(r storedRun) string {
	p.t.Helper()
	return p.Read(filepath.Join(".okstra", "tasks", string(r), "journal.jsonl"))
}

func stored[T any](t *testing.T, name string) T {
	t.Helper()
	return decoded[T](t, gittest.At(t, fixture).Read(name))
}

func decoded[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v:\n%.500s", err, text)
	}
	return value
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
