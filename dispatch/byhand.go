package dispatch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"okstra/dispatch/provider"
	"okstra/internal/lang/say"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/sandbox"
	"okstra/schemas"
)

const (
	// handDeadline is how long a job waits for the operator's terminal. The worker then goes on by itself.
	handDeadline = 20 * time.Second
	// plainTerminal undoes what a program that is killed leaves on: the other screen, the mouse, pasting, its keyboard and a hidden cursor.
	plainTerminal = "\x1b[?1049l\x1b[?1000l\x1b[?1002l\x1b[?1003l\x1b[?1004l\x1b[?1006l\x1b[?2004l\x1b[<u\x1b[?25h\x1b[m"
)

func (j Job) pausePath() string { return filepath.Join(j.privateDir(), "pause") }

// Pause is [Dispatcher.Stop] for a job that makes way for the operator.
func (d *Dispatcher) Pause(job Job) error {
	_ = os.WriteFile(job.pausePath(), nil, 0o600) // without it, the job only reads as stopped
	return d.Stop(job)
}

// offer writes the ticket of a job that is [Job.ByHand], and waits for whoever has asked for it to bring its launcher.
func (d *Dispatcher) offer(ctx context.Context, job Job) error {
	t, err := issueTicket(job)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, handDeadline)
	defer cancel()
	if t.bell.listen(ctx); !t.withdraw() {
		return errors.New(say.F("no terminal took it over within %s", handDeadline))
	}
	return nil
}

// Handed returns the command that runs, in any terminal of the operator's, a job that its lead is starting [Job.ByHand].
// The job needs only its name and its home.
func Handed(ctx context.Context, owner string, job Job) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, handDeadline)
	defer cancel()
	_ = os.MkdirAll(launchDir(), 0o700) // if this fails, so does the watch
	watcher, err := disk.Watch(launchDir())
	if err != nil {
		return nil, err
	}
	defer watcher.Close()
	for {
		_ = watcher.Add(job.privateDir()) // the lead may be yet to make it, or to make it anew
		entries, _ := os.ReadDir(job.privateDir())
		for _, entry := range entries {
			if strings.HasSuffix(entry.Name(), ticketSuffix) {
				return launcherArgv(owner, job, filepath.Join(job.privateDir(), entry.Name()))
			}
		}
		select {
		case <-ctx.Done():
			return nil, fmt.Errorf("the run's lead did not hand %s over: %w", job.Name, ctx.Err())
		case <-watcher.Events:
		case <-watcher.Errors:
		}
	}
}

// terminalVariables are those of this process that describe its terminal, which is not the lead's.
func terminalVariables() []string {
	return slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return !strings.HasPrefix(entry, "TERM") && !strings.HasPrefix(entry, "COLORTERM=")
	})
}

// runByHand relays this terminal to a pty of the program's own, so nothing in the sandbox ever holds the operator's.
func (l *launcher) runByHand(in provider.Invocation) Result {
	failed := func(err error) Result {
		return Result{Failure: schemas.FailureNotRun, Reason: err.Error(), ExitCode: noExitCode}
	}
	ours, theirs, err := pty.Open()
	if err != nil {
		return failed(err)
	}
	defer ours.Close()
	defer theirs.Close()
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return failed(fmt.Errorf("a take-over needs a terminal: %w", err))
	}
	defer term.Restore(int(os.Stdin.Fd()), before) //nolint:errcheck // the terminal may be gone
	resized := make(chan os.Signal, 1)
	signal.Notify(resized, syscall.SIGWINCH)
	_ = pty.InheritSize(os.Stdin, ours) // it works without a size too

	if in.Policy != nil && in.Policy.Kind != sandbox.Bubblewrap { // which lends it by itself
		in.Policy.Write = append(in.Policy.Write, theirs.Name())
	}
	adopt(in)
	cmd := exec.Command(in.Argv[0], in.Argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr = l.job.Dir, theirs, theirs, theirs
	cmd.SysProcAttr = &syscall.SysProcAttr{Setctty: true}
	w := &worker{}
	if err := w.start(cmd, in.Policy, l.marker); err != nil {
		return failed(errors.Join(err, w.close()))
	}
	theirs.Close()
	fmt.Print(l.greeting())
	shown := make(chan struct{})
	go func() { _, _ = io.Copy(ours, os.Stdin) }()
	go func() {
		defer close(shown)
		_, _ = io.Copy(os.Stdout, ours)
	}()

	result := Result{Failure: schemas.FailurePaused, Reason: "you handed it back", ExitCode: noExitCode, worked: true}
	result.Usage.Unpriced = l.job.Continues != nil && !l.job.Provider.CountsWholeConversation()
	for over := false; !over; {
		select {
		case <-resized:
			_ = pty.InheritSize(os.Stdin, ours)
		case result.ExitCode = <-w.Exited:
			// Its pane closes with whatever it said. A shell only ends as its last command did.
			if over = true; result.ExitCode != 0 && l.job.Continues != nil {
				result.Reason = say.F("its interface ended with exit %d; to read why, run `okstra take-over` in a terminal", result.ExitCode)
			}
		case sig := <-l.signals:
			if over = true; sig == stopSignal {
				result.Failure, result.Reason = interruption(sig)
			}
			defer fmt.Print(plainTerminal)
		}
	}
	w.End()
	select {
	case <-shown:
	case <-time.After(drainGrace):
	}
	if err := w.close(); err != nil {
		return failed(err)
	}
	return result
}

func (l *launcher) greeting() string {
	what := "This is the conversation of %s."
	if l.job.Continues == nil {
		what = "%s has no conversation to open, so this is a shell in its tree."
	}
	return fmt.Sprintf(what+"\r\nWhen you exit, it goes on, and the work is checked like any other.\r\n", l.job.Worker)
}
