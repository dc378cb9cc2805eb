package dispatch

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"sync"

	"github.com/creack/pty"

	"okstra/dispatch/provider"
	"okstra/internal/proc"
)

const (
	readSize = 64 << 10
	// A worker's pty is roomy, so that a program which wraps its lines seldom does.
	ttyColumns, ttyRows = 200, 50
)

// A worker is a job's process tree, and what it prints.
type worker struct {
	*proc.Tree
	// chunks closes when no process holds the worker's output open any more.
	chunks chan chunk
	ours   []*os.File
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
	setEnvironment(in.Set)
	for _, name := range in.Unset {
		_ = os.Unsetenv(name)
	}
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
		ours, theirs, err := openOutput(in.TTY)
		if err != nil {
			w.close()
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
	if w.Tree, err = proc.Start(cmd, marker); err != nil {
		w.close()
		return nil, fmt.Errorf("%s could not start: %w", in.Argv[0], err)
	}
	go func() {
		_, _ = io.WriteString(prompt, in.Stdin) // a worker need not read its prompt
		prompt.Close()
	}()
	go func() {
		readers.Wait()
		close(w.chunks)
	}()
	return w, nil
}

func openOutput(tty bool) (ours, theirs *os.File, err error) {
	if !tty {
		return os.Pipe()
	}
	if ours, theirs, err = pty.Open(); err != nil {
		return nil, nil, fmt.Errorf("open a pty for the worker: %w", err)
	}
	_ = pty.Setsize(theirs, &pty.Winsize{Cols: ttyColumns, Rows: ttyRows}) // it works without a size too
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
	}
}

func (w *worker) close() {
	for _, file := range w.ours {
		file.Close()
	}
}
