// Command okstra gives a software task to several coding-agent CLIs, has them check each other by vote, and shows it live.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"okstra/app/host"
	"okstra/cmd/okstra/internal/hidetmux"
	"okstra/dispatch"
	"okstra/internal/mcp"
	"okstra/internal/run"
	"okstra/internal/services"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
	"okstra/schemas"
)

func main() {
	hidetmux.End()
	runtime.MemProfileRate = 0 // nothing reads that profile, and its table grows all day
	// A launcher runs in every pane, so it starts before anything else is set up.
	if len(os.Args) > 1 && os.Args[1] == dispatch.LauncherCommand {
		runtime.GOMAXPROCS(1) // or each line of the worker would wake a second thread
		os.Exit(dispatch.Launch(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == mcp.RelayCommand {
		os.Exit(mcp.Main(os.Args[2:]))
	}
	if len(os.Args) > 1 && os.Args[1] == services.KeeperCommand {
		services.Keep()
		return
	}
	if len(os.Args) > 1 && os.Args[1] == sandbox.SocketsCommand {
		sandbox.LendSockets()
		return
	}
	a := &app{stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr}
	err := newRootCommand(a).ExecuteContext(untilSignalled())
	_, hasEnded := errors.AsType[ended](err)
	// Whoever ends a command that only follows or waits needs no word of it.
	if _, hasExited := errors.AsType[exited](err); err != nil && !hasEnded && !hasExited && err.Error() != context.Canceled.Error() {
		fmt.Fprintln(a.stderr, "okstra:", text.Clean(err.Error()))
	}
	os.Exit(exitCode(err))
}

// untilSignalled returns a context that a signal ends, with what should become of the workers as its cause.
func untilSignalled() context.Context {
	causes := map[os.Signal]error{
		syscall.SIGINT:  run.ErrCancelled,
		syscall.SIGTERM: context.Canceled,
		syscall.SIGHUP:  run.ErrDetached,
	}
	ctx, cancel := context.WithCancelCause(context.Background())
	signals := make(chan os.Signal, 1)
	for s := range causes {
		if s != syscall.SIGHUP || !signal.Ignored(s) { // under nohup, a run is meant to outlive the terminal
			signal.Notify(signals, s)
		}
	}
	// A reader of the PROGRESS lines that goes away should not take a paid-for run with it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	go func() { cancel(causes[<-signals]) }()
	return ctx
}

// The exit codes. Scripts depend on them.
const (
	exitOK          = 0
	exitBlocked     = 1
	exitUsage       = 2
	exitAwaiting    = 3
	exitInterrupted = 130
)

// ended is a run's status as the result of a command. All that there is to say has been said.
type ended schemas.Status

func (e ended) Error() string { return "the run is " + string(e) }

// exited is ended for a command that has no run.
type exited int

func (e exited) Error() string { return fmt.Sprintf("exit code %d", int(e)) }

func exitCode(err error) int {
	if code, ok := errors.AsType[exited](err); ok {
		return int(code)
	}
	if status, ok := errors.AsType[ended](err); ok {
		return statusCode(schemas.Status(status))
	}
	if refusal, ok := errors.AsType[run.Refusal](err); ok {
		return statusCode(refusal.Status)
	}
	_, failed := errors.AsType[host.Failure](err)
	_, unreadable := errors.AsType[store.UnreadableError](err)
	switch {
	case err == nil, errors.Is(err, run.ErrAlreadyDone):
		return exitOK
	case errors.Is(err, context.Canceled), errors.Is(err, run.ErrCancelled):
		return exitInterrupted
	case failed, unreadable, disk.Full(err):
		return exitBlocked
	default:
		return exitUsage
	}
}

func statusCode(status schemas.Status) int {
	switch status {
	case schemas.Completed:
		return exitOK
	case schemas.AwaitingInput:
		return exitAwaiting
	case schemas.Blocked, schemas.ContractViolated:
		return exitBlocked
	default:
		return exitInterrupted
	}
}
