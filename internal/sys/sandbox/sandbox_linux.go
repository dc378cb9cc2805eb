package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"sync"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"okstra/internal/sys/disk"
)

var kinds = []Kind{Bubblewrap, Landlock}

// The versions of Landlock that brought what matters here.
const (
	abiRefer    = 2
	abiTruncate = 3
	abiScopes   = 6
	abiSockets  = 9
)

var abi = sync.OnceValue(func() int {
	version, _ := ll.LandlockGetABIVersion()
	return version
})

// Gaps lists what k cannot stop on this system.
func (k Kind) Gaps() (gaps []Gap) {
	if k != Landlock {
		return nil
	}
	gaps = append(gaps, GapModes)
	if abi() < abiTruncate {
		gaps = append(gaps, GapTruncate)
	}
	if abi() < abiScopes {
		gaps = append(gaps, GapSignals)
	}
	return gaps
}

func (b *Box) start(cmd *exec.Cmd, start func() error) error {
	switch b.Kind {
	case Bubblewrap:
		return b.inBubblewrap(cmd, start)
	case Landlock:
		return b.inLandlock(cmd, start)
	default:
		return unavailable(b.Kind)
	}
}

func (b *Box) inBubblewrap(cmd *exec.Cmd, start func() error) error {
	program, err := exec.LookPath("bwrap")
	if err != nil {
		return errors.New("it is not installed")
	}
	if b.lender != "" {
		if start, err = b.withLender(cmd, start); err != nil {
			return err
		}
	}
	filter, err := filterFile(filter{})
	if err != nil {
		return err
	}
	defer filter.Close()
	cmd.ExtraFiles = append(cmd.ExtraFiles, filter)
	cmd.Env = append(cmd.Env, "TMPDIR=/tmp")
	wrap(cmd, program, append(b.bubblewrapArgs(cmd.Dir), "--seccomp", strconv.Itoa(2+len(cmd.ExtraFiles)), "--")...)
	if !b.Network || abi() < abiScopes {
		return start()
	}
	// Abstract sockets, such as X11's, come with the network. A ruleset that names no file leaves mounts possible.
	return restricted(landlock.Config{Scoped: ll.ScopeAbstractUnixSocket}, nil, start)
}

var devices = []string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/shm"}

func (b *Box) inLandlock(cmd *exec.Cmd, start func() error) error {
	if abi() < abiRefer {
		return errors.New("it needs Linux 5.19, with Landlock switched on")
	}
	grants := []landlock.Rule{landlock.RODirs("/proc")}
	for _, path := range devices {
		// Semaphores need /dev/shm, but it can only be opened whole. So it stays closed where work is kept in it.
		isIn := func(other string) bool { return disk.Within(other, path) }
		if info, err := os.Stat(path); err == nil && !isIn(b.temp) && !slices.ContainsFunc(b.Hide, isIn) {
			grants = b.grant(grants, rule{path, writable, info.IsDir()})
		}
	}
	for _, r := range b.rules {
		grants = b.grant(grants, r)
	}
	config := landlock.Config{HandledAccessFS: landlock.V11.HandledAccessFS, Scoped: landlock.V11.Scoped}
	mark := 130 + rand.IntN(120) // no system's default
	b.socket = func() (int, error) { return loopbackSocket(unix.AF_INET, unix.SOCK_STREAM, 0, mark) }
	if err := b.openDoors(); err != nil {
		return err
	}
	if b.Serves {
		if err := LeaveRoot(cmd, b.temp); err != nil {
			return err
		}
	}
	return restricted(config, grants, func() error {
		// With none, and no way to gain any, root is held like anyone else.
		var none [2]unix.CapUserData
		if b.Serves && os.Geteuid() == 0 { // the first two are lost on the way to nobody
			const toLeaveRoot = 1<<unix.CAP_SETUID | 1<<unix.CAP_SETGID | 1<<unix.CAP_DAC_OVERRIDE
			none[0] = unix.CapUserData{Effective: toLeaveRoot, Permitted: toLeaveRoot}
		}
		if err := unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]); err != nil {
			return fmt.Errorf("drop capabilities: %w", err)
		}
		if err := filterCalls(b.Network, mark); err != nil {
			return err
		}
		return start()
	})
}

// grant adds r to grants. Landlock takes no right back, so a folder that hides something is granted piece by piece.
func (b *Box) grant(grants []landlock.Rule, r rule) []landlock.Rule {
	hides := func(inner rule) bool { return inner.access == hidden && r.covers(inner.path) }
	switch {
	case r.access == writable && r.path == "/tmp": // but not the sockets of tmux and ssh-agent
		return append(grants, landlock.RWDirs(r.path).WithRefer())
	case r.access == writable && r.isDir:
		return append(grants, landlock.RWDirs(r.path).WithRefer().WithIoctlDev().WithResolveUnix().IgnoreIfMissing())
	case r.access == writable:
		return append(grants, landlock.RWFiles(r.path).WithIoctlDev().WithResolveUnix().IgnoreIfMissing())
	case r.access != readable:
		return grants
	case !r.isDir:
		return append(grants, landlock.ROFiles(r.path).IgnoreIfMissing())
	case !slices.ContainsFunc(b.rules, hides):
		return append(grants, landlock.RODirs(r.path).IgnoreIfMissing())
	}
	grants = append(grants, landlock.PathAccess(ll.AccessFSReadDir, r.path))
	entries, _ := os.ReadDir(r.path) // what we cannot list, the process cannot either
	for _, e := range entries {
		if path := filepath.Join(r.path, e.Name()); e.Type()&os.ModeSymlink == 0 && b.rules.at(path) == readable {
			grants = b.grant(grants, rule{path, readable, e.IsDir()})
		}
	}
	return grants
}

// sharing is held while a restricted thread shares this process's memory.
var sharing sync.Mutex

// restricted calls do on a thread that Landlock restricts, and that ends with it. A child inherits from its thread alone.
func restricted(config landlock.Config, grants []landlock.Rule, do func() error) error {
	ruleset, _, err := config.BestEffort().NewRulesetFD(grants...)
	if err != nil || ruleset < 0 {
		return cmp.Or(err, unavailable(Landlock))
	}
	defer unix.Close(ruleset)
	// Until the thread is gone, the child could trace it.
	sharing.Lock()
	defer sharing.Unlock()
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return err
	}
	defer unix.Prctl(unix.PR_SET_DUMPABLE, 1, 0, 0, 0) //nolint:errcheck // it has just worked
	thread := onSpareThread(func() {
		if err = cmp.Or(unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), ll.LandlockRestrictSelf(ruleset, 0)); err == nil {
			err = do()
		}
	})
	for disk.Exists("/proc/self/task/" + strconv.Itoa(thread)) {
		_ = unix.Nanosleep(&unix.Timespec{Nsec: 50_000}, nil)
	}
	return err
}

// onSpareThread returns the id of the thread that ran do, which Go then ends. Go never ends the main thread, so that is passed over.
func onSpareThread(do func()) int {
	done := make(chan int)
	go func() {
		runtime.LockOSThread()
		if unix.Gettid() == unix.Getpid() {
			defer runtime.UnlockOSThread()
			done <- onSpareThread(do)
			return
		}
		do()
		done <- unix.Gettid()
	}()
	return <-done
}
