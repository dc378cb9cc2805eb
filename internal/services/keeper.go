package services

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"

	"okstra/internal/config"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/internal/sys/sandbox"
)

// KeeperCommand is the hidden subcommand that keeps one service. It calls [Keep].
const KeeperCommand = "_keep"

const (
	// DefaultTimeout is how long a service may take to get ready, once its images are there.
	DefaultTimeout = 2 * time.Minute
	// lookAgain paces the looks at a starting service. Nothing tells when a port opens.
	lookAgain = 50 * time.Millisecond
	// longestSaid is how much of a service's output goes into an error.
	longestSaid = 1200
	recordFile  = "service.json"
)

type order struct {
	Service    config.Service
	Home, Tree string
	// Policy and Env are a command's.
	Policy *sandbox.Policy
	Env    []string
}

// A keeper replies when its service is ready or has failed, and if it was ready, again when it is ended.
type reply struct {
	Ports []Port
	Fault string
}

func (r reply) err() error {
	if r.Fault == "" {
		return nil
	}
	return errors.New(r.Fault)
}

// Keep starts the service that its stdin orders, and ends it when that is closed.
func Keep() {
	ctx, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer cancel()
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // the launcher may be dead
	var o order
	if json.NewDecoder(os.Stdin).Decode(&o) != nil {
		return
	}
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		cancel()
	}()
	answer := func(ports []Port) { _ = json.NewEncoder(os.Stdout).Encode(reply{Ports: ports}) }
	if err := keep(ctx, o, answer); err != nil {
		_ = json.NewEncoder(os.Stdout).Encode(reply{Fault: err.Error()})
	}
}

func keep(ctx context.Context, o order, ready func([]Port)) error {
	Sweep(o.Home)
	in := &Instance{Dir: filepath.Join(o.Home, "okstra-"+strings.ToLower(rand.Text()[:12]))}
	if err := os.MkdirAll(in.Dir, 0o700); err != nil {
		return err
	}
	lock := in.lock()
	defer lock.Close()
	defer in.End() //nolint:errcheck // what stays is swept later
	if err := lock.Lock(); err != nil {
		return err
	}
	if o.Service.Command != "" {
		return in.keepCommand(ctx, o, ready)
	}
	containers, err := in.Up(ctx, Stack{Tree: o.Tree, Files: o.Service.Compose, Only: o.Service.Only, Timeout: o.Service.Timeout})
	if err != nil {
		return err
	}
	var ports []Port
	for _, c := range containers {
		ports = append(ports, c.Ports...)
	}
	ready(ports)
	<-ctx.Done()
	ctx, cancel := context.WithTimeout(context.Background(), enginePatience)
	defer cancel()
	if containers, err = in.Containers(ctx); err != nil {
		return err
	}
	return in.fault(ctx, containers)
}

// An Instance is one start of a service. Its folder has all that it takes to end it.
type Instance struct {
	Dir string `json:"-"`
	// Engine runs its containers, and Usual has the ports that their file asked for, in its order.
	Engine *Engine `json:"engine,omitempty"`
	Usual  []Port  `json:"usual,omitempty"`
	// Temp holds a command's data.
	Temp string `json:"temp,omitempty"`
	// Worktree is set for containers that the operator has started, which have no keeper. Task may be empty.
	Worktree string `json:"worktree,omitempty"`
	Task     string `json:"task,omitempty"`
}

// Name is that of its Compose project.
func (in *Instance) Name() string       { return filepath.Base(in.Dir) }
func (in *Instance) marker() string     { return "OKSTRA_SERVICE=" + in.Name() }
func (in *Instance) lock() *flock.Flock { return flock.New(filepath.Join(in.Dir, "lock")) }
func (in *Instance) save() error        { return disk.WriteJSON(filepath.Join(in.Dir, recordFile), in) }

// Open returns the instance of a folder. With none there, it is empty and false.
func Open(dir string) (*Instance, bool) {
	in, err := disk.ReadJSON[Instance](filepath.Join(dir, recordFile))
	in.Dir = dir
	return &in, err == nil
}

// Instances lists those that have started something and have not been ended.
func Instances(home string) (all []*Instance) {
	entries, _ := os.ReadDir(home)
	for _, entry := range entries {
		if in, ok := Open(filepath.Join(home, entry.Name())); ok {
			all = append(all, in)
		}
	}
	return all
}

// Wanted reports whether its keeper lives, or the worktree for which the operator started it is still there.
func (in *Instance) Wanted() bool {
	if in.Worktree != "" {
		return disk.Exists(in.Worktree)
	}
	lock := in.lock()
	defer lock.Close()
	free, _ := lock.TryLock()
	return !free
}

// End removes its processes or containers, and all that they have stored.
func (in *Instance) End() error {
	if in.Engine != nil {
		if err := in.down(); err != nil {
			return err
		}
	}
	if in.Temp != "" {
		proc.Sweep(in.marker())
		_ = disk.RemoveAll(in.Temp) // what stays only takes room
	}
	// A container's root may have left files that we cannot remove. Without the record, nobody tries again.
	_ = os.Remove(filepath.Join(in.Dir, recordFile))
	return disk.RemoveAll(in.Dir)
}

// Sweep ends what killed keepers have left.
func Sweep(home string) {
	for _, in := range Instances(home) {
		if in.Worktree == "" && !in.Wanted() {
			_ = in.End() // gc tries again, and says why it failed
		}
	}
}

// await returns when look says that it is done, or fails.
func await(ctx context.Context, timeout, pace time.Duration, look func() (done bool, err error)) error {
	timeout = cmp.Or(timeout, DefaultTimeout)
	for deadline := time.After(timeout); ; {
		if done, err := look(); done || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-deadline:
			return fmt.Errorf("it was not ready within %s", timeout)
		case <-time.After(pace):
		}
	}
}

// answers reports whether a server has taken the connection. An engine's proxy takes any, and hangs up if nothing is behind it.
func answers(conn net.Conn, err error) bool {
	if err != nil {
		return false
	}
	defer conn.Close()
	_ = conn.SetReadDeadline(time.Now().Add(2 * lookAgain))
	_, err = conn.Read(make([]byte, 1))
	return err == nil || errors.Is(err, os.ErrDeadlineExceeded)
}
