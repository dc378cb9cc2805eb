package proc

import (
	"cmp"
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// signalExitBase is added to the number of a fatal signal, as shells do.
const signalExitBase = 128

// A Tree is a child process and all that it starts.
type Tree struct {
	// Exited gets the child's exit code, which for a fatal signal is 128 + its number.
	Exited <-chan int

	root      int
	marker    string
	childless chan struct{}
}

// Start runs cmd in a session of its own, with marker added to its environment.
// From then on this process reaps all of its children, so it must start no others.
func Start(cmd *exec.Cmd, marker string) (*Tree, error) {
	adopts := adoptOrphans()
	cmd.Env = append(cmd.Environ(), marker)
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	cmd.SysProcAttr.Setsid = true
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	exited := make(chan int, 1)
	tree := &Tree{Exited: exited, root: cmd.Process.Pid, marker: marker}
	if adopts {
		tree.childless = make(chan struct{})
	}
	go tree.reap(exited)
	return tree, nil
}

func (t *Tree) reap(exited chan<- int) {
	awaited := t.root
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			if t.childless != nil {
				close(t.childless)
			}
			return
		case pid == awaited:
			awaited = 0
			exited <- exitCode(status)
		}
	}
}

func exitCode(status syscall.WaitStatus) int {
	if status.Signaled() {
		return signalExitBase + int(status.Signal())
	}
	return status.ExitStatus()
}

// Lingers reports whether the child, which has exited, has left a process running. That may be missed where orphans are not adopted.
// With ownInit, the child had a first process of its own to adopt them, which does not count.
func (t *Tree) Lingers(ownInit bool) bool {
	self := os.Getpid()
	left := len(family(list(), func(p process) bool { return p.parent == self || p.session == t.root }))
	return left > 1 || left == 1 && !ownInit
}

// End ends whatever is left of the tree, and returns when it is gone.
func (t *Tree) End() {
	self := os.Getpid()
	if t.childless == nil {
		// Orphans have gone to init, so they are known only by their session or their environment.
		leader, leads := inspect(t.root)
		sessionIsOurs := !leads || leader.parent == self
		end(func(p process) bool {
			return p.parent == self || (sessionIsOurs && p.session == t.root) || carries(p.PID, t.marker)
		}, nil)
		return
	}
	select {
	case <-t.childless:
	default:
		end(func(p process) bool { return p.parent == self }, t.childless)
	}
}

// A Lineage is the processes above one, its parent first.
type Lineage []ID

// Ancestors returns the lineage of this process.
func Ancestors() Lineage {
	var lineage Lineage
	for p, ok := inspect(os.Getppid()); ok && p.PID > 1 && !slices.Contains(lineage, p.ID); p, ok = inspect(p.parent) {
		lineage = append(lineage, p.ID)
	}
	return lineage
}

// Session returns the process that leads the session of this one. In a terminal, that is the terminal's first.
func Session() ID {
	self, _ := inspect(os.Getpid())
	leader, _ := inspect(self.session)
	return leader.ID
}

// Has reports whether the process that now has pid is of the lineage.
func (l Lineage) Has(pid int) bool {
	return slices.ContainsFunc(l, func(id ID) bool { return id.PID == pid && id.Alive() })
}

type lineageKey struct{}

// WithLineage says that work under ctx is done for those processes. One with no terminal of its own takes theirs.
// It is no variable of the environment, since workers and checks would inherit that.
func WithLineage(ctx context.Context, l Lineage) context.Context {
	return context.WithValue(ctx, lineageKey{}, l)
}

// LineageOf returns what [WithLineage] gave ctx, if anything.
func LineageOf(ctx context.Context) Lineage {
	l, _ := ctx.Value(lineageKey{}).(Lineage)
	return l
}
