package dispatch

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"syscall"
	"time"

	"okstra/dispatch/provider"
	"okstra/internal/lang/say"
	"okstra/internal/mcp"
	"okstra/internal/secret"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
	"okstra/schemas"
)

// LauncherCommand is the hidden subcommand that every pane runs. Its arguments go to [Launch].
const LauncherCommand = "_launch"

const (
	// stopSignal is how [Dispatcher.Stop] reaches a launcher. Unlike SIGINT, it leaves a finished one's pane open.
	stopSignal = syscall.SIGUSR1
	noExitCode = -1

	maxReason = 2000
	// maxWords bounds what is kept of a worker that gave no answer, and maxOutput of a shell command.
	maxWords  = 8000
	maxOutput = 32_000
)

// Launch runs one job and returns the launcher's exit code. It takes over this
// process: its environment, its signals and its children.
func Launch(args []string) int {
	if len(args) < 3 {
		fmt.Fprintf(os.Stderr, "okstra: %s is for okstra's own panes; see `okstra --help`\n", LauncherCommand)
		return 2
	}
	owner, name, ticketPath := args[0], args[1], args[2]
	signals := make(chan os.Signal, 8)
	signal.Notify(signals, stopSignal, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGHUP, syscall.SIGTERM)
	notes := make(chan os.Signal, 1)
	signal.Notify(notes, noteSignal)
	// Ctrl+Z must not freeze the clock. Ignoring these instead would be handed down to the worker.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTSTP, syscall.SIGPIPE)

	content, lock, err := claimTicket(ticketPath, name)
	if err != nil {
		fmt.Fprintf(os.Stderr, "okstra: %s: %v\n", name, err)
		return 1
	}
	job, private := content.Job, filepath.Dir(ticketPath)
	var pane io.Writer = os.Stdout
	if job.ByHand {
		pane, job.Env = io.Discard, append(job.Env, terminalVariables()...)
	}
	l := &launcher{job: job, marker: job.marker(owner), scratch: private, signals: signals, notes: notes}
	l.operators = strings.Split(string(content.Environ), "\x00")
	l.environ = adoptEnvironment(l.operators, job.Env)
	l.tile = newTile(job.Log, pane, secret.New(l.environ, job.Secrets...))

	err = job.saveResult(l.report(l.run()))
	if err != nil {
		l.tile.show("okstra: the result is lost: " + err.Error())
	}
	l.tile.closeLog()
	_ = os.RemoveAll(private)
	lock.Close()

	if job.Shell == "" && !job.ByHand && !l.hungUp {
		holdPane(signals)
	}
	if err != nil {
		return 1
	}
	return 0
}

// A launcher is the one process between a pane and its worker.
type launcher struct {
	job     Job
	marker  string
	scratch string
	// environ holds every variable whose value may be a secret, and operators those that the job has not changed.
	environ, operators []string
	tile               *tile
	signals, notes     <-chan os.Signal
	// hungUp is set once the pane is gone, or the launcher was told to go.
	hungUp bool
}

// adoptEnvironment swaps the pane's environment for the operator's, except for
// the variables that say which pane this is. It returns all that it has seen.
func adoptEnvironment(operator, extra []string) []string {
	ofPane := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "TMUX") && !strings.HasPrefix(entry, "CMUX_")
	})
	all := slices.Concat(operator, extra, ofPane)
	os.Clearenv()
	setEnvironment(all)
	return all
}

func setEnvironment(entries []string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		_ = os.Setenv(name, value) // it refuses only a nameless entry
	}
}

func (l *launcher) run() Result {
	if l.job.Why != "" {
		l.tile.show("── " + l.job.Why + " ──")
	}
	if l.job.Shell != "" {
		l.tile.show("$ " + l.job.Shell)
	} else {
		l.tile.show("── " + cmp.Or(l.job.Step, l.job.Name) + " ──")
	}
	if l.job.ByHand {
		l.tile.show("you have taken it over")
	} else if l.job.Continues != nil {
		l.tile.show("continuing its conversation")
	}
	if l.job.Continues == nil {
		return l.runOnce()
	}
	environ := os.Environ()
	result := l.runOnce()
	// A CLI has many ways to refuse a conversation that is damaged, too long or of another version. All come before the model's first word.
	refusals := []schemas.Failure{schemas.FailureNotRun, schemas.FailureCrash, schemas.FailureInvalid, schemas.FailureLogin}
	if result.worked || l.hungUp || !slices.Contains(refusals, result.Failure) {
		return result
	}
	l.tile.show("starting afresh: " + result.Reason)
	whole, err := os.ReadFile(l.job.Afresh)
	if err == nil {
		err = errors.Join(disk.Write(l.job.Prompt, whole), disk.RemoveAll(l.workersFolder()))
	}
	if err != nil {
		return Result{Failure: schemas.FailureNotRun, Reason: err.Error(), ExitCode: noExitCode}
	}
	// The first start has changed the variables that say where the operator's settings are.
	os.Clearenv()
	setEnvironment(environ)
	l.job.Continues = nil
	return l.runOnce()
}

func (l *launcher) runOnce() Result {
	l.tile.flush()
	invocation, out, err := l.prepare()
	var unshare func() error
	if err == nil {
		unshare, err = invocation.Logins.Share(l.workersFolder())
	}
	if err != nil {
		return Result{Failure: schemas.FailureNotRun, Reason: err.Error(), ExitCode: noExitCode}
	}
	defer func() {
		if err := unshare(); err != nil {
			l.tile.show("okstra: " + err.Error())
		}
	}()
	return l.withServices(invocation, func(in provider.Invocation) Result { return l.runProcess(in, out) })
}

func (l *launcher) runProcess(in provider.Invocation, out output) Result {
	if l.job.ByHand {
		return l.runByHand(in)
	}
	w, err := startWorker(in, l.job, l.marker)
	if err != nil {
		return Result{Failure: schemas.FailureNotRun, Reason: err.Error(), ExitCode: noExitCode}
	}
	result := newWatch(l, w, out).untilEnd()
	if err := w.close(); err != nil {
		result.Failure, result.Reason = schemas.FailureNotRun, err.Error()
	}
	return result
}

// report makes a result fit to be stored, and ends the log with the reason for a failure.
// It cuts only after redacting, since half a secret would not be recognised.
func (l *launcher) report(r Result) Result {
	if r.Failure == schemas.FailureStopped && disk.Exists(l.job.pausePath()) {
		r.Failure, r.Reason = schemas.FailurePaused, "paused for you to take over"
	}
	r.Reason = text.Head(say.Through(l.tile.harmless, r.Reason), maxReason)
	r.Said = say.Behind(r.Reason, nil)
	r.Output = text.Tail(l.tile.harmless(r.Output), maxOutput)
	r.Model = text.Line(l.tile.harmless(r.Model))
	r.Answer = l.tile.redactor.RedactJSON(r.Answer)
	for i, command := range r.Commands {
		r.Commands[i] = l.tile.redactor.Redact(command)
	}
	r.ToolCalls, r.ServerFaults = mcp.Record(l.job.Servers, l.scratch)
	for i, call := range r.ToolCalls {
		// A secret that stood in a number would leave no JSON.
		if r.ToolCalls[i].Arguments = []byte(l.tile.redactor.RedactJSON(string(call.Arguments))); !json.Valid(r.ToolCalls[i].Arguments) {
			r.ToolCalls[i].Arguments = nil
		}
	}
	for i, fault := range r.ServerFaults {
		r.ServerFaults[i] = text.Head(text.Line(l.tile.harmless(fault)), maxReason)
		l.tile.show("MCP server " + r.ServerFaults[i])
	}
	switch {
	case r.Failure != "":
		r.Answer = text.Tail(r.Answer, maxWords)
		l.tile.show(r.Reason)
	case l.job.Why != "": // a small tile shows only the last line
		l.tile.show(fmt.Sprintf("exit %d (%s)", r.ExitCode, l.job.Why))
	case l.job.Shell != "" && r.ExitCode != 0:
		l.tile.show(fmt.Sprintf("exit %d", r.ExitCode))
	}
	return r
}

// holdPane keeps the pane open, idle and small, until it is reclaimed or the operator presses Ctrl+C.
// With a pipe in place of a terminal, that is no longer than its lead lives.
func holdPane(signals chan os.Signal) {
	if stdin, err := os.Stdin.Stat(); err == nil && stdin.Mode().Type() == os.ModeNamedPipe {
		go func() {
			_, _ = os.Stdin.Read(make([]byte, 1)) // nothing is ever written
			signals <- syscall.SIGHUP
		}()
	}
	// Most panes are reclaimed at once, and a collection would only take the processor from the next batch.
	time.AfterFunc(time.Second, debug.FreeOSMemory)
	for sig := range signals {
		if sig != stopSignal {
			return
		}
	}
}
