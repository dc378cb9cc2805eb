package panes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"okstra/internal/text"

	"github.com/charmbracelet/x/ansi"
)

var (
	// ErrNoPane means that there is nowhere to take the user: the pane is a pty, or has closed.
	ErrNoPane = errors.New("there is no pane to visit")
	// ErrDenied means that cmux refuses us its socket. It is no reason to fall back: the operator has to act.
	ErrDenied = errors.New("cmux denied access to its socket; start okstra from a cmux terminal, " +
		"or set cmux's socket control mode to automation (in password mode, export CMUX_SOCKET_PASSWORD), " +
		"or pass --backend pty")

	errNoProgram = errors.New("no program to run")
	errNoRoom    = errors.New("there is no room for another pane; enlarge the window")
)

// maxArgv keeps a command line well inside the 16 KiB that one tmux call can carry.
const maxArgv = 12 << 10

var (
	ownerPattern = text.Pattern(`^[A-Za-z0-9]+$`)
	namePattern  = text.Pattern(`^[A-Za-z0-9._-]+$`)
)

// An owner is the mark that a backend's panes carry in their command line.
type owner string

func newOwner(mark string) (owner, error) {
	if !ownerPattern().MatchString(mark) {
		return "", fmt.Errorf("pane owner %q must be made of letters and digits", mark)
	}
	return owner(mark), nil
}

// check refuses a spec whose pane could not be told as ours afterwards.
func (o owner) check(spec Spec) error {
	command := strings.Join(spec.Argv, " ")
	switch {
	case len(spec.Argv) == 0:
		return errNoProgram
	case !namePattern().MatchString(spec.Name):
		return errors.New("its name must be made of letters, digits, '.', '_' and '-'")
	case len(command) > maxArgv:
		return fmt.Errorf("its command line is %d bytes long, and the limit is %d", len(command), maxArgv)
	case strings.ContainsRune(command, 0):
		return errors.New("its command line holds a NUL byte")
	case o.nameAmong(spec.Argv) != spec.Name || o.nameIn(command) != spec.Name:
		return fmt.Errorf("its command line must hold %q and then its name", o)
	}
	return nil
}

// nameIn returns the word after the last mark in a command line, or "" if the
// command is not ours. Neither word ever needs quotes, and any other may hold anything.
func (o owner) nameIn(command string) string {
	return o.nameAmong(strings.Split(command, " "))
}

func (o owner) nameAmong(words []string) string {
	for i := len(words) - 2; i > 0; i-- {
		if words[i] == string(o) && namePattern().MatchString(words[i+1]) {
			return words[i+1]
		}
	}
	return ""
}

// maxTitle is more than a border or a tab has room for, in cells.
const maxTitle = 80

func (s Spec) label() string {
	return ansi.Truncate(cmp.Or(text.Line(s.Title), s.Name), maxTitle, "…")
}

func outcome(spec Spec, pane Pane, err error) Opened {
	if err != nil {
		return Opened{Err: fmt.Errorf("open pane %q: %w", spec.Name, err)}
	}
	return Opened{Pane: pane}
}

// noSidebar completes a backend that has neither a sidebar nor notifications.
type noSidebar struct{}

func (noSidebar) Show(context.Context, Status) error           { return nil }
func (noSidebar) Notify(context.Context, string, string) error { return nil }

// cutLast splits s at its last comma. What comes before is a path, which may hold commas too.
func cutLast(s string) (before, after string) {
	i := strings.LastIndexByte(s, ',')
	return s[:max(i, 0)], s[i+1:]
}

func paneClosed(pane Pane) error {
	return fmt.Errorf("pane %q has closed: %w", pane.Name, ErrNoPane)
}
