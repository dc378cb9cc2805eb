package panes

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/creack/pty"
)

const (
	// hangUpGrace is how long a pty's program has to end its own children before it is killed.
	hangUpGrace = 5 * time.Second
	// Nobody looks at a pty, so any roomy size will do.
	ptyColumns, ptyRows = 120, 40
)

// NewPty returns a backend whose panes are ptys inside this process. Their
// output is thrown away, and their programs get SIGHUP when this process ends.
func NewPty() Backend {
	return &ptyBackend{life: rand.Text(), grace: hangUpGrace}
}

// NewLastingPty is [NewPty] for programs that are to outlive a crash of this process.
// In place of a terminal that hangs up, their stdin is a pipe that ends.
func NewLastingPty() Backend {
	return &ptyBackend{life: rand.Text(), grace: hangUpGrace, lasting: true}
}

type ptyBackend struct {
	noSidebar
	lasting bool
	life    string // keeps another backend's pane 1 apart from ours
	grace   time.Duration

	mu     sync.Mutex
	lastID int
	open   []*ptyPane
}

type ptyPane struct {
	Pane
	process *os.Process
	reaped  chan struct{}
}

func (*ptyBackend) Kind() Kind { return Pty }

func (b *ptyBackend) Open(ctx context.Context, specs []Spec) []Opened {
	opened := make([]Opened, len(specs))
	var starting sync.WaitGroup
	for i, spec := range specs {
		starting.Go(func() {
			pane, err := b.start(ctx, spec)
			opened[i] = outcome(spec, pane, err)
		})
	}
	starting.Wait()
	return opened
}

func (b *ptyBackend) start(ctx context.Context, spec Spec) (Pane, error) {
	if err := ctx.Err(); err != nil {
		return Pane{}, err
	}
	if len(spec.Argv) == 0 {
		return Pane{}, errNoProgram
	}
	// Tiles show the log. Output that went to the pty would only need a thread of ours to drain it.
	nowhere, err := os.OpenFile(os.DevNull, os.O_WRONLY, 0)
	if err != nil {
		return Pane{}, err
	}
	defer nowhere.Close()
	cmd := exec.Command(spec.Argv[0], spec.Argv[1:]...)
	cmd.Stdout, cmd.Stderr = nowhere, nowhere
	terminal, err := b.spawn(cmd)
	if err != nil {
		return Pane{}, fmt.Errorf("start it in a pty: %w", err)
	}

	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastID++
	pane := &ptyPane{
		Pane:    Pane{Kind: Pty, ID: strconv.Itoa(b.lastID), Name: spec.Name, Server: b.life},
		process: cmd.Process,
		reaped:  make(chan struct{}),
	}
	b.open = append(b.open, pane)

	go func() {
		_ = cmd.Wait() // The program reports its own outcome.
		terminal.Close()
		b.forget(pane)
		close(pane.reaped)
	}()
	return pane.Pane, nil
}

// spawn starts cmd in a session of its own, and returns our end of its stdin.
func (b *ptyBackend) spawn(cmd *exec.Cmd) (io.Closer, error) {
	if !b.lasting {
		return pty.StartWithSize(cmd, &pty.Winsize{Cols: ptyColumns, Rows: ptyRows})
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	return stdin, err
}

func (b *ptyBackend) forget(pane *ptyPane) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open = slices.DeleteFunc(b.open, func(p *ptyPane) bool { return p == pane })
}

func (b *ptyBackend) snapshot() []*ptyPane {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.Clone(b.open)
}

func (b *ptyBackend) List(context.Context) ([]Pane, error) {
	var panes []Pane
	for _, p := range b.snapshot() {
		panes = append(panes, p.Pane)
	}
	return panes, nil
}

func (*ptyBackend) Focus(_ context.Context, pane Pane) error {
	return fmt.Errorf("%q runs inside okstra: %w", pane.Name, ErrNoPane)
}

func (b *ptyBackend) Close(ctx context.Context, panes []Pane) (int, error) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.grace) // A cancelled run still gets its grace.
	defer cancel()
	closing := slices.DeleteFunc(b.snapshot(), func(p *ptyPane) bool { return !slices.Contains(panes, p.Pane) })
	var wg sync.WaitGroup
	for _, p := range closing {
		wg.Go(func() { p.hangUp(ctx) })
	}
	wg.Wait()
	return len(closing), nil
}

// hangUp does what closing a terminal does, and kills a program that outstays ctx.
// An os.Process refuses to signal once it is reaped, so a reused pid is safe.
func (p *ptyPane) hangUp(ctx context.Context) {
	_ = p.process.Signal(syscall.SIGHUP)
	_ = p.process.Signal(syscall.SIGCONT)
	select {
	case <-p.reaped:
	case <-ctx.Done():
		_ = p.process.Kill()
		<-p.reaped
	}
}
