package queue

import (
	"os"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/secret"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// An Environment is that of the shell in which a task was queued. Whoever starts the task may be in another project, with another PATH.
type Environment struct {
	// Kept holds NAME=value.
	Kept []string `json:"kept"`
	// Secrets holds only names. Their values are never stored, and come from whoever starts the task.
	Secrets []string `json:"secrets,omitempty"`
}

// ofSession reports whether a variable names something that ends with a login, and so is the starter's to give.
func ofSession(name string) bool {
	return strings.HasPrefix(name, "CMUX_") || slices.Contains([]string{
		"TMUX", "TMUX_PANE", "SSH_AUTH_SOCK", "DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR",
	}, name)
}

func environmentOf(environ []string) (e Environment) {
	scanner := secret.New(environ)
	for _, entry := range environ {
		switch name, value, _ := strings.Cut(entry, "="); {
		case ofSession(name):
		case text.NamedLikeSecret(name), scanner.Redact(value) != value:
			e.Secrets = append(e.Secrets, name)
		default:
			e.Kept = append(e.Kept, entry)
		}
	}
	return e
}

// Keep adds an environment to the queue's, and returns its name.
func (q *Queue) Keep(environ []string) string {
	e := environmentOf(environ)
	if q.Environments == nil {
		q.Environments = map[string]Environment{}
	}
	name := text.Digest(strings.Join(slices.Concat(e.Kept, e.Secrets), "\x00"))
	q.Environments[name] = e
	return name
}

// LackedKey names one of the entry's keys that this process could not give it, or is empty.
func (e Entry) LackedKey() string {
	name, _ := list.Find(e.Keys, func(name string) bool { return os.Getenv(name) == "" })
	return name
}

// With returns the environment to start a task in, given the starter's own.
func (e Environment) With(own []string) []string {
	environ := slices.Clone(e.Kept)
	for _, entry := range own {
		if name, _, _ := strings.Cut(entry, "="); ofSession(name) || slices.Contains(e.Secrets, name) {
			environ = append(environ, entry)
		}
	}
	return environ
}

func (id ID) environmentPath() string { return path("environments", text.Digest(id.Task+"\n"+id.Root)) }

// Remember keeps this process's environment for the lead that takes up a task after a decision, which may be made in any shell.
func Remember(id ID) {
	_ = disk.WriteJSON(id.environmentPath(), environmentOf(os.Environ())) // that lead then has the shell's
}

// Recall returns that environment, or nil.
func Recall(id ID) []string {
	e, err := disk.ReadJSON[Environment](id.environmentPath())
	if err != nil {
		return nil
	}
	return e.With(os.Environ())
}

// Forget drops it.
func Forget(id ID) { _ = os.Remove(id.environmentPath()) }
