package dispatch

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"

	"github.com/creack/pty"

	"okstra/dispatch/provider"
	"okstra/internal/sys/proc"
	"okstra/internal/sys/sandbox"
	"okstra/internal/text"
)

const (
	readSize = 64 << 10
	// A worker's pty is roomy, so that a program which wraps its lines seldom does.
	ttyColumns, ttyRows = 200, 50
)

// A worker is a job's process tree, and what it prints.
type worker struct {
	*proc.Tree
	// box is nil for a process that is not confined.
	box *sandbox.Box
	// chunks closes when no process holds the worker's output open any more.
	chunks chan chunk
	ours   []*os.File
	// dialogue and the work that it sends are nil for a CLI that only reads its prompt.
	dialogue provider.Dialogue
	work     <-chan func()
}

// A chunk's data is good until done is called.
type chunk struct {
	data     []byte
	isStderr bool
	done     func()
}

func startWorker(in provider.Invocation, job Job, marker string) (*worker, error) {
	if _, err := os.Stat(job.Dir); err != nil {
		return nil, fmt.Errorf("the folder to work in is gone: %w", err)
	}
	adopt(in)
	stdin, prompt, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	w := &worker{chunks: make(chan chunk), ours: []*os.File{prompt}}
	cmd := exec.Command(in.Argv[0], in.Argv[1:]...)
	cmd.Dir, cmd.Stdin = job.Dir, stdin

	var readers sync.WaitGroup
	for _, isStderr := range []bool{false, true} {
		if isStderr && job.Shell != "" {
			cmd.Stderr = cmd.Stdout
			break
		}
		ours, theirs, err := openOutput(in.TTY || in.StdoutTTY && !isStderr)
		if err != nil {
			_ = w.close()
			return nil, err
		}
		defer theirs.Close()
		if w.ours = append(w.ours, ours); isStderr {
			cmd.Stderr = theirs
		} else {
			cmd.Stdout = theirs
		}
		readers.Go(func() { w.read(ours, isStderr) })
	}
	if err := w.start(cmd, in.Policy, marker); err != nil {
		_ = w.close()
		return nil, fmt.Errorf("%s could not start: %w", in.Argv[0], err)
	}
	if w.dialogue = in.Dialogue; w.dialogue != nil {
		w.work = w.dialogue.Begin(prompt)
	} else {
		go func() {
			_, _ = io.WriteString(prompt, in.Stdin) // a worker need not read its prompt
			prompt.Close()
		}()
	}
	go func() {
		readers.Wait()
		close(w.chunks)
	}()
	return w, nil
}

// adopt gives this process the environment that its child is to have.
func adopt(in provider.Invocation) {
	for _, name := range in.Unset {
		_ = os.Unsetenv(name)
	}
	setEnvironment(in.Set)
}

func (w *worker) start(cmd *exec.Cmd, policy *sandbox.Policy, marker string) (err error) {
	start := func() (err error) {
		if w.Tree, err = proc.Start(cmd, marker); err != nil {
			return errors.New(whyNotStarted(cmd.Path, err))
		}
		return nil
	}
	if policy == nil {
		return start()
	}
	if w.box, err = policy.Open(); err != nil {
		return err
	}
	return w.box.Start(cmd, start)
}

// whyNotStarted puts the kernel's refusal to run a program, which is often misleading, into words with a remedy.
func whyNotStarted(program string, err error) string {
	switch info, statErr := os.Stat(program); {
	case !filepath.IsAbs(program):
		return err.Error()
	case errors.Is(statErr, os.ErrNotExist):
		return "there is no such file; mend this provider's command in the config"
	case statErr != nil:
		return statErr.Error()
	case info.IsDir():
		return "it is a folder; name the program in it"
	case errors.Is(err, os.ErrPermission):
		return "it is not executable; try chmod +x " + text.ShellQuote(program)
	case errors.Is(err, os.ErrNotExist):
		return "its interpreter is missing; check its #! line, and that its line ends are not Windows's"
	case errors.Is(err, syscall.ENOEXEC):
		return "it is no program for this machine; a script needs a first line such as #!/bin/sh"
	default:
		return err.Error()
	}
}

func openOutput(tty bool) (ours, theirs *os.File, err error) {
	if !tty {
		return os.Pipe()
	}
	ours, terminal, err := pty.Open()
	if err != nil {
		return nil, nil, fmt.Errorf("open a pty for the worker: %w", err)
	}
	defer terminal.Close()
	_ = pty.Setsize(terminal, &pty.Winsize{Cols: ttyColumns, Rows: ttyRows}) // it works without a size too
	// Nobody types there, so a program that asks for a key gets an error, and does not wait out its timeout.
	if theirs, err = os.OpenFile(terminal.Name(), os.O_WRONLY|syscall.O_NOCTTY, 0); err != nil {
		ours.Close()
		return nil, nil, fmt.Errorf("open a pty for the worker: %w", err)
	}
	return ours, theirs, nil
}

func (w *worker) read(file *os.File, isStderr bool) {
	buffer := make([]byte, readSize)
	var inUse sync.WaitGroup
	for {
		n, err := file.Read(buffer)
		if err != nil {
			return
		}
		inUse.Add(1)
		w.chunks <- chunk{buffer[:n], isStderr, inUse.Done}
		inUse.Wait()
		pace(n, readRate)
	}
}

// close fails only if the sandbox could not put back what the process had no right to change.
func (w *worker) close() error {
	for _, file := range w.ours {
		file.Close()
	}
	if w.box == nil {
		return nil
	}
	return w.box.Close()
}
