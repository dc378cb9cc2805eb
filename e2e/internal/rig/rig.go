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
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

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
	// settings are those of the last Configure, and writable the paths of Allow.
	settings string
	writable []string
	mu       sync.Mutex
	script   func(*Call) any
	calls    []*Call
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
		"PATH=" + os.Getenv("PATH"), "HOME=" + p.Home, "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1", "TMPDIR=" + os.TempDir(),
		"GOGC=400",                 // most of these processes then end before they collect garbage
		"GORACE=atexit_sleep_ms=0", // or each okstra with the race detector would linger for a second
	}
	t.Cleanup(p.endLeads)
	p.listen()
	p.Configure("workers: [alpha, beta]")
	return p
}

// Configure replaces the operator's config with settings and the scripted providers.
func (p *Project) Configure(settings string) {
	p.t.Helper()
	if p.settings = settings; p.writable != nil {
		paths, _ := json.Marshal(p.writable)
		settings += fmt.Sprintf("\nsandbox: {write: %s}", paths)
	}
	if !strings.Contains(settings, "mutation-time") { // or the number of trials would follow the machine's load
		settings += "\nmutation-time: 1ms"
	}
	settings += "\nproviders:\n"
	for _, name := range []string{"alpha", "beta", "gamma", "delta"} {
		settings += fmt.Sprintf("  %s: {command: [%q, %q]}\n", name, relay, p.socket)
	}
	gittest.At(p.t, p.Home).Write(gittest.Files{".config/okstra/config.yaml": settings})
}

// Allow lets confined commands write paths from now on, for a test that counts or signals there.
func (p *Project) Allow(paths ...string) {
	p.t.Helper()
	p.writable = append(p.writable, paths...)
	p.Configure(p.settings)
}

// WithoutBubblewrap has okstra find one that fails, as where user namespaces are off.
func (p *Project) WithoutBubblewrap() {
	p.t.Helper()
	bin := gittest.At(p.t, gittest.TempDir(p.t))
	bin.Write(gittest.Files{"bwrap": "#!/bin/sh\necho no namespaces\nexit 1\n"})
	p.Env = append(p.Env, "PATH="+bin.Dir+":"+os.Getenv("PATH"))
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
