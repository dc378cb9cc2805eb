package dispatch

import (
	"context"
	"crypto/rand"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"okstra/dispatch/provider"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/panes"
	"okstra/schemas"
)

const (
	testDeadline = time.Minute
	testPatience = 3 * time.Second
	testSecret   = "made-up-secret-value"
)

// The test binary is also the launcher.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == LauncherCommand {
		rateLimitPatience = testPatience
		os.Exit(Launch(os.Args[2:]))
	}
	home, err := os.MkdirTemp("", "okstra-dispatch-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	os.Clearenv()
	setEnvironment([]string{"HOME=" + home, "PATH=/usr/bin:/bin", "SHOP_TOKEN=" + testSecret, "GORACE=atexit_sleep_ms=0"})
	m.Run()
}

// A rig is a dispatcher and a job whose worker is a script.
type rig struct {
	*testing.T
	*Dispatcher
	job  Job
	pane panes.Pane
}

func newRig(t *testing.T, script string) *rig { return newRigOn(t, panes.NewPty(), script) }

func newRigOn(t *testing.T, backend panes.Backend, script string) *rig {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "it's #1 한글")
	r := &rig{T: t, Dispatcher: New(backend, rand.Text()[:8]), job: Job{
		Name: "alpha.1", Worker: "alpha", Step: "vote", Timeout: testDeadline,
		Home: dir + "/home", Dir: dir, Log: dir + "/log", Pulse: dir + "/pulse",
		Prompt: dir + "/prompt", Schema: dir + "/schema", Input: dir + "/input",
		Provider: provider.Spec{Name: "alpha", Command: []string{"sh", "-c", script}},
	}}
	r.paneDeadline = testDeadline
	r.write("prompt", "the prompt")
	r.write("schema", "{}")
	t.Cleanup(func() { _, _ = r.Reclaim(context.Background(), r.Strays(context.Background())) })
	return r
}

// newClaudeRig has script stand in for the claude program.
func newClaudeRig(t *testing.T, script string) *rig {
	r := newRig(t, "")
	// A child process writes it, or a parallel test's fork could hold it open and make it "busy".
	r.write("script", "#!/bin/sh\n"+script)
	install := exec.Command("sh", "-c", "cp script claude && chmod +x claude")
	install.Dir = r.job.Dir
	r.must(install.Run())
	r.job.Provider, r.job.Env = provider.Spec{Name: "claude"}, []string{"PATH=" + r.job.Dir + ":/usr/bin:/bin"}
	return r
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) write(name, content string) {
	r.Helper()
	r.must(disk.Write(filepath.Join(r.job.Dir, name), []byte(content)))
}

func (r *rig) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(r.job.Dir, name))
	return string(content)
}

func (r *rig) start() Started {
	r.Helper()
	started := r.Start(r.Context(), r.job)[0]
	r.must(started.Err)
	r.pane = started.Pane
	return started
}

func (r *rig) wait(want schemas.Failure) Result {
	r.Helper()
	ctx, cancel := context.WithTimeout(r.Context(), 2*testDeadline)
	defer cancel()
	result, err := r.Wait(ctx, r.job)
	r.must(err)
	if result.Failure != want {
		r.Fatalf("failure %q (%s), want %q", result.Failure, result.Reason, want)
	}
	if want != "" && (result.Reason == "" || !strings.HasSuffix(r.read("log"), result.Reason+"\n")) {
		r.Errorf("the log does not end with the reason %q", result.Reason)
	}
	r.wantNothingPrivateLeft()
	return result
}

func (r *rig) run(want schemas.Failure) Result {
	r.Helper()
	r.start()
	return r.wait(want)
}

func (r *rig) wantNothingPrivateLeft() {
	r.Helper()
	if left, _ := os.ReadDir(r.job.privateDir()); len(left) > 0 {
		r.Errorf("private files are left: %v", left)
	}
}

func (r *rig) eventually(what string, holds func() bool) {
	r.Helper()
	for deadline := time.Now().Add(testDeadline); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.Fatalf("still waiting for %s; the log is:\n%s", what, r.read("log"))
		}
	}
}

func (r *rig) awaitLine(line string) {
	r.Helper()
	r.eventually(line, func() bool { return strings.Contains(r.read("log"), line+"\n") })
}

func (r *rig) signalLauncher(sig syscall.Signal) {
	r.Helper()
	launcher, err := disk.ReadJSON[proc.ID](r.job.checkInPath())
	r.must(err)
	r.must(launcher.Signal(sig))
}

// wantGone checks the processes whose pids the script has put in the file "pids".
func (r *rig) wantGone(count int) {
	r.Helper()
	pids := strings.Fields(r.read("pids"))
	if len(pids) != count {
		r.Fatalf("pids: %q, want %d", pids, count)
	}
	for _, field := range pids {
		pid, _ := strconv.Atoi(field)
		stat, _ := os.ReadFile("/proc/" + field + "/stat")
		if syscall.Kill(pid, 0) == nil && !strings.Contains(string(stat), ") Z ") {
			r.Errorf("process %d is left", pid)
		}
	}
}

// A multiplexer is a double for tmux that runs its panes in ptys.
type multiplexer struct {
	panes.Backend
	refusal error
	// prefix is put before each pane's argv.
	prefix []string
	specs  []panes.Spec
}

func (*multiplexer) Kind() panes.Kind { return panes.Tmux }

func (m *multiplexer) Open(ctx context.Context, specs []panes.Spec) []panes.Opened {
	m.specs = slices.Clone(specs)
	if m.refusal != nil {
		return slices.Repeat([]panes.Opened{{Err: m.refusal}}, len(specs))
	}
	for i := range specs {
		specs[i].Argv = slices.Concat(m.prefix, specs[i].Argv)
	}
	return m.Backend.Open(ctx, specs)
}

func newMultiplexer(t *testing.T, prefix ...string) *multiplexer {
	m := &multiplexer{Backend: panes.NewPty(), prefix: prefix}
	t.Cleanup(func() { _, _ = m.Close(context.Background(), list(context.Background(), m)) })
	return m
}
