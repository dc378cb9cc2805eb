package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/list"
	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

func (r Repo) withHooks() Runner { return Runner{dir: r.Dir, hooks: true} }

func (r Repo) hooksDir(ctx context.Context) (string, error) {
	return r.withHooks().Line(ctx, "rev-parse", "--path-format=absolute", "--git-path", "hooks")
}

// A Hook is what git runs for an event: the commands that its config names, and then a file.
type Hook struct {
	Commands []string
	File     string
}

// Exists reports whether git would run anything.
func (h Hook) Exists() bool { return h.File != "" || len(h.Commands) > 0 }

// Hooks returns what git would run for each of events.
func (r Repo) Hooks(ctx context.Context, events ...string) ([]Hook, error) {
	settings, err := r.Settings(ctx)
	dir := filepath.Join(DirsOf(r.Dir).Common, "hooks")
	if err == nil && settings.Get("core.hookspath") != "" {
		dir, err = r.hooksDir(ctx)
	}
	hooks := make([]Hook, len(events))
	for i, event := range events {
		if info, err := os.Stat(filepath.Join(dir, event)); err == nil && info.Mode()&0o111 != 0 {
			hooks[i].File = filepath.Join(dir, event)
		}
		for _, s := range settings.Matching(`^hook\..*\.event$`) {
			if name := strings.TrimSuffix(s.Name, "event"); s.Value == event && settings.Get(name+"enabled") != "false" {
				hooks[i].Commands = append(hooks[i].Commands, settings.Get(name+"command"))
			}
		}
	}
	return hooks, err
}

// Lines returns a line for the shell for each part of h, which gives it args.
func (h Hook) Lines(event string, args ...string) (lines []string) {
	words := strings.Join(list.Map(args, text.ShellQuote), " ")
	for _, command := range h.Commands {
		lines = append(lines, strings.TrimSpace("sh -c "+text.ShellQuote(command+` "$@"`)+" "+event+" "+words))
	}
	if h.File != "" {
		lines = append(lines, strings.TrimSpace(text.ShellQuote(h.File)+" "+words))
	}
	return lines
}

// Line runs all of [Hook.Lines], until one fails.
func (h Hook) Line(event string, args ...string) string {
	return strings.Join(h.Lines(event, args...), " && ")
}

// Folders lists what h must be able to read. That is never the whole checkout, though a hook may lie right there.
func (h Hook) Folders(checkout string) []string {
	if h.File == "" {
		return []string{}
	}
	folders := []string{filepath.Dir(h.File), filepath.Dir(disk.Resolved(h.File))}
	if filepath.Base(folders[0]) == "_" { // husky's stubs run the scripts above them
		folders = append(folders, filepath.Dir(folders[0]))
	}
	return append(slices.DeleteFunc(folders, func(dir string) bool { return disk.Within(disk.Resolved(checkout), disk.Resolved(dir)) }), h.File)
}
