// Package sandbox confines a process and all that it starts, with what the system has.
// A confined process sees the system's programs and libraries, a private temporary folder, and what its [Policy] adds.
package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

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
)

// Words lists gaps for a sentence.
func Words(gaps []Gap) string {
	words := make([]string, len(gaps))
	for i, gap := range gaps {
		words[i] = string(gap)
	}
	return strings.Join(words, "; ")
}

// A Policy says what a process may touch. Its paths are absolute, and need not exist. Of those that cover a file, the longest decides.
type Policy struct {
	Kind  Kind     `json:"kind"`
	Write []string `json:"write,omitempty"`
	Read  []string `json:"read,omitempty"`
	// Keep lists paths inside Write that stay as they are, or stay absent. What the kind cannot refuse is undone by [Box.Close].
	Keep []string `json:"keep,omitempty"`
	// Undo is like Keep, but a change succeeds and is then undone.
	Undo []string `json:"undo,omitempty"`
	// Mask gives small files inside Write another content for as long as the process runs.
	Mask map[string]string `json:"mask,omitempty"`
	// Hide lists paths inside the others, or the system's, that cannot be read. Landlock hides nothing that lies inside Write.
	Hide []string `json:"hide,omitempty"`
	// Network shares the machine's network. Without it there is a loopback of the process's own.
	Network bool `json:"network,omitempty"`
	// Doors are all that it reaches of the machine's loopback, where it has its own.
	Doors []Door `json:"doors,omitempty"`
	// Serves makes it a server that [Box.Dial] reaches. Since databases refuse root, it then runs as nobody in root's place.
	Serves bool `json:"serves,omitempty"`
	// Keychain lets it ask macOS's keychain.
	Keychain bool `json:"keychain,omitempty"`
	// Home, unless nil, is the process's $HOME in place of the operator's.
	Home *Home `json:"home,omitempty"`
}

// A Home is made at Dir for one process, and removed after it. Links and Files are by their paths in it.
type Home struct {
	Dir   string            `json:"dir"`
	Links map[string]string `json:"links,omitempty"`
	Files map[string]string `json:"files,omitempty"`
	// Env has entries of NAME=value for programs that do not go by HOME. In them, $HOME stands for Dir.
	Env []string `json:"env,omitempty"`
}

// A Box confines one process.
type Box struct {
	Policy
	// temp is the private temporary folder.
	temp  string
	rules rules
	kept  kept
	// socket makes a TCP socket on the process's own loopback. Under bubblewrap the program at lender does that.
	socket func() (fd int, err error)
	lender string
	open   []io.Closer
}

// Open makes a box, which the caller must close once all that ran in it has ended.
func (p Policy) Open() (b *Box, err error) {
	b = &Box{Policy: p}
	if b.temp, err = os.MkdirTemp("", "okstra-"); err != nil {
		return nil, fmt.Errorf("make the sandbox's temporary folder: %w", err)
	}
	b.temp = disk.Resolved(b.temp)
	if p.Home != nil {
		b.Write = append(slices.Clone(p.Write), p.Home.Dir)
		err = p.Home.furnish()
	}
	if p.Kind == Bubblewrap && p.OwnLoopback() && (p.Serves || len(p.Doors) > 0) && err == nil {
		b.lender, err = os.Executable()
		b.Read = append(slices.Clone(p.Read), b.lender)
	}
	if b.rules = b.Policy.rules(b.temp); err == nil {
		b.kept, err = b.keep()
	}
	for path, content := range p.Mask {
		if e := b.kept.entries[path]; err == nil && e.mode.IsRegular() && e.content != nil {
			err = entry{mode: e.mode, content: []byte(content)}.restore(path)
		}
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("prepare the sandbox: %w", err), b.Close())
	}
	return b, nil
}

func (h Home) furnish() error {
	err := cmp.Or(disk.RemoveAll(h.Dir), os.MkdirAll(h.Dir, 0o700))
	for name, content := range h.Files {
		err = cmp.Or(err, disk.Write(filepath.Join(h.Dir, name), []byte(content)))
	}
	for _, name := range slices.Sorted(maps.Keys(h.Links)) {
		// What lies behind an earlier link is there already, and is not ours to write.
		if link := filepath.Join(h.Dir, name); err == nil && disk.Below(h.Dir, name) && !disk.Exists(link) {
			err = cmp.Or(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(h.Links[name], link))
		}
	}
	return err
}

// Start rewrites cmd so that it runs confined, and calls start, which must start it in a session of its own.
func (b *Box) Start(cmd *exec.Cmd, start func() error) error {
	if cmd.Err != nil {
		return cmd.Err
	}
	cmd.Env = append(cmd.Environ(), "TMPDIR="+b.temp)
	if b.rules.at(disk.Resolved(cmp.Or(os.Getenv("XDG_RUNTIME_DIR"), "/run"))) != writable { // without one, pnpm locks in /tmp
		cmd.Env = append(cmd.Env, "XDG_RUNTIME_DIR="+b.temp)
	}
	if b.Home != nil {
		cmd.Env = append(cmd.Env, "HOME="+b.Home.Dir)
		for _, entry := range b.Home.Env {
			cmd.Env = append(cmd.Env, strings.ReplaceAll(entry, "$HOME", b.Home.Dir))
		}
	}
	return b.start(cmd, start)
}

// Close undoes what was done to the paths of Keep, Undo and Mask, and removes the private folders.
func (b *Box) Close() error {
	for _, c := range b.open {
		c.Close()
	}
	if b.Home != nil {
		_ = disk.RemoveAll(b.Home.Dir)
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
