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
	errorAnalysis     = "error-analysis"
	optionSelection   = "implementation-option-selection"
	planning          = "implementation-planning"
	implementation    = "implementation"
	finalVerification = "final-verification"
	handoff           = "release-handoff"
)

// A release is a binary that wrote a fixture.
type release struct {
	// name is that of the fixture's folder under testdata.
	name string
	// settings are the operator's config, and workers the script that does good work.
	settings string
	workers  func(*testing.T) func(*rig.Call) any
}

var (
	first  = release{"format-1", "workers: [alpha, beta]\nqa: {first: sh qa.sh first, second: sh qa.sh second}", agreeable}
	second = release{"d1024cf", "workers: [alpha, beta]\nqa: {test: test ! -e part.txt || sh qa.sh test}", diligent}
)

// path returns that of a file of the fixture.
func (rel release) path(names ...string) string {
	return filepath.Join("testdata", rel.name, filepath.Join(names...))
}

// originalFolder is where the release wrote the fixture. Its journals name worktrees below it.
func (rel release) originalFolder() string { return "/tmp/okstra-" + rel.name }

// A project is a fixture's repository, in a folder that also holds its origin and okstra's state.
type project struct {
	*rig.Project
	t       *testing.T
	release release
	folder  gittest.Repo
	gh      ghtest.Double
}

// A worktree is one that the release left on disk.
type worktree struct {
	// Dir is relative to the folder.
	Dir, Branch, Head string
	Uncommitted       gittest.Files `json:",omitempty"`
}

func (rel release) projectIn(t *testing.T, folder string) *project {
	t.Helper()
	useChosenBinary()
	p := &project{Project: rig.In(t, gittest.At(t, filepath.Join(folder, "project"))), t: t, release: rel, folder: gittest.At(t, folder), gh: ghtest.New(t)}
	p.Env = append(p.Env, "PATH="+p.gh.Path(), "XDG_STATE_HOME="+filepath.Join(folder, "state"),
		"GIT_AUTHOR_DATE=2026-01-01T00:00:00Z", "GIT_COMMITTER_DATE=2026-01-01T00:00:00Z")
	p.Configure(rel.settings)
	p.Script(rel.workers(t))
	return p
}

// upgraded returns the fixture where the release left it. Tests take turns at that folder, across processes too.
func (rel release) upgraded(t *testing.T) *project {
	t.Helper()
	p := rel.restore(t, rel.claimOriginalFolder(t))
	p.restoreWorktrees()
	return p
}

// copied returns the fixture in a folder of the test's own, with no worktrees.
func (rel release) copied(t *testing.T) *project {
	t.Helper()
	return rel.restore(t, gittest.TempDir(t))
}

func (rel release) claimOriginalFolder(t *testing.T) string {
	t.Helper()
	folder := rel.originalFolder()
	if resolved, _ := filepath.EvalSymlinks(filepath.Dir(folder)); resolved != filepath.Dir(folder) {
		t.Skipf("%s is a link here, so the fixture cannot be put where it was written", filepath.Dir(folder))
	}
	lock := flock.New(folder+".lock", flock.SetPermissions(0o644))
	must(t, lock.Lock())
	t.Cleanup(func() {
		_ = os.RemoveAll(folder)
		_ = lock.Close()
	})
	must(t, os.RemoveAll(folder))
	must(t, os.Mkdir(folder, 0o700))
	return folder
}

// begin makes an empty repository, and its origin.
func (p *project) begin() {
	p.t.Helper()
	p.folder.Git("init", "--quiet", "--bare", "--initial-branch=main", "origin.git")
	p.folder.Git("init", "--quiet", "--initial-branch=main", "project")
	p.Git("config", "user.name", "okstra demo")
	p.Git("config", "user.email", "demo@okstra.invalid")
	p.Git("remote", "add", "origin", filepath.Join(p.folder.Dir, "origin.git"))
}

func (rel release) restore(t *testing.T, folder string) *project {
	t.Helper()
	p := rel.projectIn(t, folder)
	bundle, err := filepath.Abs(rel.path("repository.bundle"))
	must(t, err)
	p.begin()
	p.Git("fetch", "--quiet", "--update-head-ok", bundle, "refs/*:refs/*")
	p.Git("reset", "--quiet", "--hard")
	p.Git("push", "--quiet", "origin", "refs/remotes/origin/*:refs/heads/*")
	p.Write(gittest.Files{".git/info/exclude": "/.okstra/\n"})
	p.restoreTasks()
	return p
}

func (p *project) restoreTasks() {
	p.t.Helper()
	must(p.t, os.CopyFS(filepath.Join(p.Dir, ".okstra", "tasks"), os.DirFS(p.release.path("tasks"))))
}

func (p *project) restoreWorktrees() {
	p.t.Helper()
	for _, w := range stored[[]worktree](p.t, p.release, "worktrees.json") {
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

// A storedRun is a run of a fixture.
type storedRun struct {
	release release
	// dir is relative to the folder of the tasks: group/id/runs/type/number.
	dir string
}

// runOf returns a task's first run of a type.
func (rel release) runOf(task, taskType string) storedRun {
	return storedRun{rel, task + "/runs/" + taskType + "/001"}
}

func (rel release) storedRuns(t *testing.T) (runs []storedRun) {
	t.Helper()
	dirs, _ := filepath.Glob(rel.path("tasks/*/*/runs/*/*")) // the pattern is well formed
	for _, dir := range dirs {
		runs = append(runs, storedRun{rel, strings.TrimPrefix(dir, rel.path("tasks")+"/")})
	}
	if len(runs) == 0 {
		t.Fatal("the fixture has no runs")
	}
	return runs
}

func (r storedRun) task() string {
	task, _, _ := strings.Cut(r.dir, "/runs/")
	return task
}

func (r storedRun) taskType() string { return filepath.Base(filepath.Dir(r.dir)) }

// ref is the run as --run takes it.
func (r storedRun) ref() string {
	return r.taskType() + "#" + strings.TrimLeft(filepath.Base(r.dir), "0")
}

// released returns a file of the run as the release left it, or "" if there is none.
func (r storedRun) released(name string) string {
	data, _ := os.ReadFile(r.release.path("tasks", r.dir, name))
	return string(data)
}

func (p *project) journal(r storedRun) string {
	p.t.Helper()
	return p.Read(filepath.Join(".okstra", "tasks", r.dir, "journal.jsonl"))
}

func stored[T any](t *testing.T, rel release, name string) T {
	t.Helper()
	return decoded[T](t, gittest.At(t, rel.path()).Read(name))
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
