// Package sandbox confines a process and all that it starts, with what the system has.
// A confined process sees the system's programs and libraries, a private temporary folder, and what its [Policy] adds.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"okstra/internal/sys/disk"
)

// A Kind is a way to confine.
type Kind string

// The kinds, of which [Detect] finds the best that holds.
const (
	None        Kind = ""
	Bubblewrap  Kind = "bubblewrap"
	Landlock    Kind = "Landlock"
	SandboxExec Kind = "sandbox-exec"
)

// A Gap is something that a kind cannot stop.
type Gap string

// What [Kind.Gaps] can list.
const (
	GapModes    Gap = "changing the modes and times of your files"
	GapTruncate Gap = "emptying your files"
	GapSignals  Gap = "signals to your processes"
	GapLoopback Gap = "reaching your local servers"
	GapNetwork  Gap = "using the network"
)

// A Policy says what a process may touch. Its paths are absolute, and need not exist. Of those that cover a file, the longest decides.
type Policy struct {
	Kind  Kind     `json:"kind"`
	Write []string `json:"write,omitempty"`
	Read  []string `json:"read,omitempty"`
	// Keep lists paths inside Write that stay as they are, or stay absent. What the kind cannot refuse is undone by [Box.Close].
	Keep []string `json:"keep,omitempty"`
	// Hide lists paths inside the others, or the system's, that cannot be read. Landlock hides nothing that lies inside Write.
	Hide []string `json:"hide,omitempty"`
	// Network shares the machine's network. Without it there is a loopback of the process's own.
	Network bool `json:"network,omitempty"`
	// Home, unless nil, makes $HOME a private folder that holds these links, by their paths in it.
	Home map[string]string `json:"home,omitzero"`
}

// A Box confines one process.
type Box struct {
	Policy
	// temp holds the private temporary folder and home.
	temp  string
	rules rules
	kept  kept
	// release is what Close must let go of.
	release []func() error
}

// Open makes a box, which the caller must close once all that ran in it has ended.
func (p Policy) Open() (b *Box, err error) {
	b = &Box{Policy: p}
	if b.temp, err = os.MkdirTemp("", "okstra-"); err != nil {
		return nil, fmt.Errorf("make the sandbox's temporary folder: %w", err)
	}
	b.temp = disk.Resolved(b.temp)
	b.rules = p.rules(b.temp)
	err = os.Mkdir(b.tmp(), 0o700)
	if err == nil && p.Home != nil {
		err = b.furnish()
	}
	if err == nil {
		b.kept, err = b.keep()
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the sandbox: %w", err), disk.RemoveAll(b.temp))
	}
	return b, nil
}

func (b *Box) tmp() string  { return filepath.Join(b.temp, "tmp") }
func (b *Box) home() string { return filepath.Join(b.temp, "home") }

func (b *Box) furnish() error {
	root := b.home()
	err := os.Mkdir(root, 0o700)
	for _, name := range slices.Sorted(maps.Keys(b.Home)) {
		// What lies behind an earlier link is there already, and is not ours to write.
		if link := filepath.Join(root, name); err == nil && disk.Below(root, name) {
			err = cmp.Or(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(b.Home[name], link))
		}
	}
	return err
}

// Start rewrites cmd so that it runs confined, and calls start, which must start it in a session of its own.
func (b *Box) Start(cmd *exec.Cmd, start func() error) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	cmd.Env = append(cmd.Environ(), "TMPDIR="+b.tmp())
	if b.Home != nil {
		cmd.Env = append(cmd.Env, "HOME="+b.home())
	}
	return b.start(cmd, start)
}

// Close undoes what was done to the paths of Keep, and removes the private folders.
func (b *Box) Close() error {
	for _, release := range b.release {
		_ = release()
	}
	_ = disk.RemoveAll(b.temp) // what stays only takes room
	if err := b.kept.restore(); err != nil {
		return fmt.Errorf("undo what the sandbox could not refuse: %w", err)
	}
	return nil
}

// wrap makes cmd a run of program, which is given args and then the command.
func wrap(cmd *exec.Cmd, program string, args ...string) {
	cmd.Args = slices.Concat([]string{program}, args, []string{cmd.Path}, cmd.Args[1:])
	cmd.Path = program
}

func unavailable(k Kind) error { return fmt.Errorf("this system has no sandbox called %q", k) }
