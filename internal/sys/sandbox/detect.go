package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

const longestProbe = 20 * time.Second

// Detect returns the strongest kind that holds on this system, and says why each stronger one does not. It probes once.
var Detect = sync.OnceValues(func() (Kind, error) {
	var faults []string
	for _, kind := range kinds {
		err := kind.Probe()
		if err == nil && faults == nil {
			return kind, nil
		} else if err == nil {
			return kind, errors.New(strings.Join(faults, "; "))
		}
		faults = append(faults, fmt.Sprintf("%s: %v", kind, err))
	}
	return None, errors.New(strings.Join(faults, "; "))
})

// The probe does honest work, and then tries each thing that it must not be able to do. It needs only the shell.
const probeScript = `echo ok > "$1/tree/made" && echo ok > "$TMPDIR/made" && read -r line < "$1/lent/file" || exit 1
if (read -r line < "$1/canary") 2>/dev/null; then echo "it let a file outside be read"; exit 1; fi
(echo changed > "$1/canary"; echo changed > "$1/lent/file") 2>/dev/null
exit 0`

// Probe runs a command under k, beside canary files, and returns nil if it could work and they were safe.
func (k Kind) Probe() error {
	dir, err := os.MkdirTemp("", "okstra-probe-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	const canary = "canary\n"
	tree, lent, outside := filepath.Join(dir, "tree"), filepath.Join(dir, "lent", "file"), filepath.Join(dir, "canary")
	if err := cmp.Or(os.Mkdir(tree, 0o700), disk.Write(lent, []byte(canary)), disk.Write(outside, []byte(canary))); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), longestProbe)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", probeScript, "probe", dir)
	cmd.Dir, cmd.Env = tree, []string{}
	said, err := Policy{Kind: k, Write: []string{tree}, Read: []string{filepath.Dir(lent)}}.Run(cmd)
	switch {
	case err != nil:
		return errors.New(cmp.Or(text.Head(text.Line(said), 200), err.Error()))
	case disk.Text(outside) != canary || disk.Text(lent) != canary:
		return errors.New("it let a file outside be written")
	case !disk.Exists(filepath.Join(tree, "made")):
		return errors.New("it ran nothing")
	}
	return nil
}

// Run runs a short command under p, and returns what it printed.
func (p Policy) Run(cmd *exec.Cmd) (string, error) {
	box, err := p.Open()
	if err != nil {
		return "", err
	}
	var said bytes.Buffer
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = &said, &said, time.Second, &syscall.SysProcAttr{Setsid: true}
	if err = box.Start(cmd, cmd.Start); err == nil {
		err = cmd.Wait()
	}
	return said.String(), errors.Join(err, box.Close())
}
