package rig

import (
	"bytes"
	"os"
	"os/exec"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"okstra/internal/run"
	"okstra/internal/sys/proc"
	"okstra/internal/testkit/tmuxtest"
)

// No run of a test takes this long, even on a machine that is busy with other things.
const patience = 3 * time.Minute

// A Process is an okstra that is running with no terminal, and so in plain mode.
type Process struct {
	t              testing.TB
	cmd            *exec.Cmd
	stdout, stderr output
	done           chan struct{}
}

type output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *output) Write(data []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(data)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}

// Okstra runs okstra to its end.
func (p *Project) Okstra(args ...string) Result {
	p.t.Helper()
	return p.Start(args...).Wait()
}

// Pipe runs okstra to its end, with input on its stdin.
func (p *Project) Pipe(input string, args ...string) Result {
	p.t.Helper()
	return p.start(input, args).Wait()
}

// Start starts okstra. One that outlives the test is killed.
func (p *Project) Start(args ...string) *Process {
	p.t.Helper()
	return p.start("", args)
}

func (p *Project) start(input string, args []string) *Process {
	p.t.Helper()
	process := &Process{t: p.t, cmd: exec.Command(p.Program, args...), done: make(chan struct{})}
	cmd := process.cmd
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Cwd, p.Env, strings.NewReader(input), &process.stdout, &process.stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // away from the terminal of whoever runs the tests
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	go func() {
		defer close(process.done)
		_ = cmd.Wait() // Result has the exit code
	}()
	p.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		<-process.done
		if cmd.ProcessState.ExitCode() < 0 { // its launchers outlive it, and would write into folders that the test is removing
			proc.Sweep("HOME=" + p.Home)
		}
	})
	return process
}

// Pid is the process's id.
func (p *Process) Pid() int { return p.cmd.Process.Pid }

// Signal sends the process a signal.
func (p *Process) Signal(signal os.Signal) {
	p.t.Helper()
	if err := p.cmd.Process.Signal(signal); err != nil {
		p.t.Fatal(err)
	}
}

// WaitFor waits until the process has printed text.
func (p *Process) WaitFor(text string) {
	p.t.Helper()
	tmuxtest.Poll(p.t, "okstra to print "+text, func() bool { return strings.Contains(p.stdout.String()+p.stderr.String(), text) })
}

// Wait waits for the process to end.
func (p *Process) Wait() Result {
	p.t.Helper()
	select {
	case <-p.done:
	case <-time.After(patience):
		_ = p.cmd.Process.Signal(syscall.SIGQUIT) // it prints where it is stuck
		<-p.done
		p.t.Fatalf("okstra %q did not end:\n%s\n%s", p.cmd.Args[1:], &p.stdout, &p.stderr)
	}
	return Result{Stdout: p.stdout.String(), Stderr: p.stderr.String(), Code: p.cmd.ProcessState.ExitCode(), t: p.t, args: p.cmd.Args[1:]}
}

// A Result is how a command ended. Code is -1 after a signal.
type Result struct {
	Stdout, Stderr string
	Code           int

	t    testing.TB
	args []string
}

// Want ends the test unless the command exited with code and printed each of texts.
func (r Result) Want(code int, texts ...string) Result {
	r.t.Helper()
	if r.Code != code {
		r.t.Fatalf("okstra %.200q exited with %d, want %d:\n%s\n%s", r.args, r.Code, code, r.Stdout, r.Stderr)
	}
	for _, text := range texts {
		if !strings.Contains(r.Stdout+r.Stderr, text) {
			r.t.Fatalf("okstra %.200q did not print %q:\n%s\n%s", r.args, text, r.Stdout, r.Stderr)
		}
	}
	return r
}

// Checkpoints returns the PROGRESS lines, without their prefix.
func (r Result) Checkpoints() []string {
	var checkpoints []string
	for line := range strings.Lines(r.Stdout) {
		if checkpoint, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), run.ProgressPrefix); ok {
			checkpoints = append(checkpoints, checkpoint)
		}
	}
	return checkpoints
}
