package world

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/internal/text"
)

// A brood is a worker's descendants, of the kinds that are hard to end. All of them ignore SIGTERM and SIGHUP.
// Each holds one FIFO open while it lives, and reads another that closes with the test, so none outlives that.
type brood struct {
	t     *testing.T
	dir   string
	alive int
	size  int
}

const stubborn = `trap '' TERM HUP INT
exec 3<"$1/leash" 4>"$1/alive"
printf x >&4
read -r _ <&3
`

// The ways in which a descendant can be started. In each, %s is its command.
var (
	// traceable ones keep a parent, the worker's session or its environment.
	traceable = []string{"%s &", "(setsid %s &)", "env -i setsid %s &", "(env -i %s &)"}
	// Only a living launcher knows this one, as its adopted child.
	untraceable = "(env -i setsid %s &)"
)

func newBrood(t *testing.T, ways ...string) *brood {
	t.Helper()
	needLinux(t)
	need(t, "setsid")
	b := &brood{t: t, dir: t.TempDir(), size: len(ways)}
	open := func(name string, mode int) int {
		path := filepath.Join(b.dir, name)
		must(t, syscall.Mkfifo(path, 0o600))
		fd, err := syscall.Open(path, mode|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
		must(t, err)
		t.Cleanup(func() { _ = syscall.Close(fd) })
		return fd
	}
	b.alive = open("alive", syscall.O_RDONLY)
	open("leash", syscall.O_RDWR)

	dir := text.ShellQuote(b.dir)
	script := []string{"echo $PPID >" + dir + "/launcher"}
	for _, way := range ways {
		script = append(script, fmt.Sprintf(way, "/bin/sh "+dir+"/stubborn.sh "+dir))
	}
	gittest.At(t, b.dir).Write(gittest.Files{"stubborn.sh": stubborn, "brood.sh": strings.Join(script, "\n")})
	return b
}

// spawn is a line of shell that starts the brood.
func (b *brood) spawn() string { return ". " + text.ShellQuote(b.dir) + "/brood.sh\n" }

// hang is a line of shell that waits for good, and ignores SIGTERM.
func (b *brood) hang() string {
	return "trap '' TERM; read -r _ <" + text.ShellQuote(b.dir) + "/leash\n"
}

// awaitBirth waits until all of the brood have taken hold.
func (b *brood) awaitBirth() {
	b.t.Helper()
	born := 0
	tmuxtest.Poll(b.t, "the brood to start", func() bool {
		n, _ := syscall.Read(b.alive, make([]byte, b.size))
		born += max(n, 0)
		return born >= b.size
	})
}

func (b *brood) launcher(p *rig.Project) int {
	b.t.Helper()
	// A confined command cannot see its launcher.
	if checkIns, _ := filepath.Glob(p.Dir + "/.okstra/tasks/*/*/runs/*/*/workers/command-*/launcher.json"); checkIns != nil {
		id, err := disk.ReadJSON[proc.ID](checkIns[0])
		must(b.t, err)
		return id.PID
	}
	data, err := os.ReadFile(filepath.Join(b.dir, "launcher"))
	must(b.t, err)
	pid, err := strconv.Atoi(strings.TrimSpace(string(data)))
	must(b.t, err)
	return pid
}

func (b *brood) gone() bool {
	for {
		if n, err := syscall.Read(b.alive, make([]byte, b.size)); n <= 0 {
			return err == nil
		}
	}
}

// wantGone fails the test if any of the brood lives at this moment.
func (b *brood) wantGone() {
	b.t.Helper()
	if !b.gone() {
		b.t.Fatal("a descendant is left")
	}
}
