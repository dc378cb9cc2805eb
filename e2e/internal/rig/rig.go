// Package rig lets a test use the real okstra binary on a real repository, with
// workers whose answers the test writes as Go code.
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
//	p := rig.New(t, gittest.Files{"cart.go": "…"})
//	p.Script(func(c *rig.Call) any { return schemas.Analysis{…} })
//	p.Okstra("run", "error-analysis", "it breaks").Want(0)
//	report := p.Show()
package rig

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// Binary is the path of the okstra that [Main] built.
var Binary string

// Main builds okstra with the given flags of `go build`, and runs the tests. The test binary doubles as the scripted worker.
func Main(m *testing.M, flags ...string) {
	if len(os.Args) == 3 && os.Args[1] == workerArgument {
		os.Exit(relay(os.Args[2]))
	}
	gittest.Isolate()
	dir, err := os.MkdirTemp("", "okstra-bin")
	if err == nil {
		Binary = filepath.Join(dir, "okstra")
		err = build(flags)
	}
	code := 1
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		code = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

// Race is the flag that gives okstra the race detector if the test has it. A race then changes its exit code.
func Race() string {
	info, ok := debug.ReadBuildInfo()
	return fmt.Sprintf("-race=%t", ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}))
}

// sourceRoot is the nearest folder with a go.mod above the test's own.
var sourceRoot = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
})

// dependOnSources reads okstra's folders, so that go test does not reuse a result after any file
// in them has changed. It takes note only of what is read while a test runs.
var dependOnSources = sync.OnceFunc(func() {
	_ = filepath.WalkDir(sourceRoot(), func(_ string, entry os.DirEntry, err error) error {
		if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
			return filepath.SkipDir
		}
		return nil
	})
})

func build(flags []string) error {
	cmd := exec.Command("go", slices.Concat([]string{"build", "-ldflags=-s -w", "-o", Binary}, flags, []string{"./cmd/okstra"})...)
	cmd.Dir = sourceRoot()
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build okstra: %w\n%s", err, output)
	}
	return nil
}

// A Project is a git repository, and an operator with a home of their own whose config
// has the scripted providers alpha, beta, gamma and delta, with alpha and beta as the workers.
type Project struct {
	gittest.Repo
	Home string
	// Env is okstra's whole environment. Of two entries with one name, the later counts.
	Env []string
	// Cwd is where okstra is started.
	Cwd string
	// Program is the okstra that is run.
	Program string

	t      testing.TB
	socket string
	mu     sync.Mutex
	script func(*Call) any
	calls  []*Call
}

// New returns a project with files as its first commit.
func New(t testing.TB, files gittest.Files) *Project {
	t.Helper()
	return In(t, gittest.New(t, files))
}

// In returns a project in a repository, or a plain folder, that the test has made.
func In(t testing.TB, repo gittest.Repo) *Project {
	t.Helper()
	dependOnSources()
	p := &Project{Repo: repo, Home: gittest.TempDir(t), Cwd: repo.Dir, Program: Binary, t: t}
	p.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.Home, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"GORACE=atexit_sleep_ms=0", // or each scripted worker would linger for a second
	}
	p.listen()
	p.Configure("workers: [alpha, beta]")
	return p
}

// Configure replaces the operator's config with settings and the scripted providers.
func (p *Project) Configure(settings string) {
	p.t.Helper()
	self, err := os.Executable()
	if err != nil {
		p.t.Fatal(err)
	}
	settings += "\nproviders:\n"
	for _, name := range []string{"alpha", "beta", "gamma", "delta"} {
		settings += fmt.Sprintf("  %s: {command: [%q, %q, %q]}\n", name, self, workerArgument, p.socket)
	}
	gittest.At(p.t, p.Home).Write(gittest.Files{".config/okstra/config.yaml": settings})
}

// Show returns the report of the latest run, as `okstra show --json` prints it with args.
func (p *Project) Show(args ...string) schemas.Report {
	p.t.Helper()
	var report schemas.Report
	if err := json.Unmarshal([]byte(p.Okstra(append([]string{"show", "--json"}, args...)...).Want(0).Stdout), &report); err != nil {
		p.t.Fatal(err)
	}
	return report
}

// RunDir is the folder of the run that wrote report.
func (p *Project) RunDir(report schemas.Report) string {
	return filepath.Join(p.Dir, ".okstra", "tasks", report.Task, "runs", report.TaskType, fmt.Sprintf("%03d", report.Run))
}

// Tmux returns a private tmux server whose programs start in the project, as its operator.
func (p *Project) Tmux(width, height int) *tmuxtest.Server {
	p.t.Helper()
	return tmuxtest.New(p.t, tmuxtest.Options{Width: width, Height: height, Dir: p.Cwd, Env: p.Env})
}
