package config

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"okstra/internal/sys/disk"
	"okstra/internal/text"
)

// Untrusted describes the commands of a project's config that the operator has yet to read.
type Untrusted struct {
	Path, Digest string
	Commands     []string // one line each, safe to draw, with nothing hidden
	// Confined says that its checks and set-up would run in a sandbox, and Programs that it names programs which would not.
	Confined, Programs bool
}

func (u *Untrusted) Error() string {
	return fmt.Sprintf("%s holds commands that you have not trusted:\n  %s\nread it, then run `okstra trust`",
		u.Path, strings.Join(u.Commands, "\n  "))
}

// Trust lets the project's commands run, provided they are still those that had this digest.
func Trust(projectRoot, digest string) error {
	path := projectFile(projectRoot)
	project, err := readFile(path)
	if err != nil {
		return err
	}
	commands := project.commands()
	if digestOf(commands) != digest {
		return fmt.Errorf("the commands in %s changed after they were shown; read it again, then run `okstra trust`", path)
	}
	return disk.WriteSynced(trustRecord(projectRoot, digest), []byte(path+"\n"))
}

func untrusted(projectRoot string, user, project Config) *Untrusted {
	commands := project.commands()
	if len(commands) == 0 {
		return nil
	}
	digest := digestOf(commands)
	if _, err := os.Stat(trustRecord(projectRoot, digest)); err == nil {
		return nil
	}
	u := &Untrusted{Path: projectFile(projectRoot), Digest: digest, Commands: commands, Programs: len(project.MCP) > 0}
	u.Programs = u.Programs || project.Notify.Command() != ""
	u.Confined = !Sandbox{Enabled: cmp.Or(project.Sandbox.Enabled, user.Sandbox.Enabled)}.Off()
	for _, p := range project.Providers {
		if p.Sandbox != nil && !*p.Sandbox || p.Sandbox == nil && p.Program() != nil {
			u.Programs = true
		}
	}
	return u
}

// trustRecord is one file for each project and content, so that switching between branches asks only once.
func trustRecord(projectRoot, digest string) string {
	if absolute, err := filepath.Abs(projectRoot); err == nil {
		projectRoot = absolute
	}
	if resolved, err := filepath.EvalSymlinks(projectRoot); err == nil {
		projectRoot = resolved
	}
	return filepath.Join(disk.StateHome(), "trust", digestOf([]string{projectRoot, digest}))
}

func digestOf(lines []string) string {
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:])
}

// commands lists all in c that runs a program or hands a file to workers. Two configs that differ in these never share a list.
func (c Config) commands() []string {
	var lines []string
	add := func(key, value string) {
		if value != "" {
			lines = append(lines, visible(key)+": "+visible(value))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(c.Providers)) {
		add("providers."+name, shellWords(c.Providers[name].Command))
		add("providers."+name+" (acp)", shellWords(c.Providers[name].ACP)) // ".acp" could be a part of another's name
		add("providers."+name+" (sandbox)", spelled(c.Providers[name].Sandbox))
	}
	for _, name := range slices.Sorted(maps.Keys(c.MCP)) {
		add("mcp."+name+".command", shellWords(c.MCP[name].Command))
		add("mcp."+name+".env", shellWords(c.MCP[name].Env))
		add("mcp."+name+".tools", shellWords(c.MCP[name].Tools))
	}
	for _, check := range c.QA {
		add("qa."+check.Name, check.Command)
	}
	for _, name := range slices.Sorted(maps.Keys(c.Projects)) {
		add("projects."+name, c.Projects[name])
	}
	add("notify", c.Notify.Command())
	add("worktree.setup", c.Worktree.Setup)
	add("worktree.copy", shellWords(c.Worktree.Copy))
	add("sandbox.write", shellWords(c.Sandbox.Write))
	add("sandbox.read", shellWords(c.Sandbox.Read))
	add("sandbox.env", shellWords(c.Sandbox.Env))
	add("sandbox.network", spelled(c.Sandbox.Network))
	add("sandbox.enabled", spelled(c.Sandbox.Enabled))
	lines = append(lines, c.Services.Lines()...)
	if c.RunsChecks() {
		add("run-checks", "true (commands that a model writes run without being shown)")
	}
	return lines
}

func (c Config) withoutCommands() Config {
	c.Providers = maps.Clone(c.Providers)
	maps.DeleteFunc(c.Providers, func(_ string, p Provider) bool { return p.Program() != nil })
	for name, p := range c.Providers {
		p.Sandbox = nil
		c.Providers[name] = p
	}
	c.Projects, c.Services, c.Sandbox = nil, nil, Sandbox{}
	c.QA, c.MCP, c.Worktree = nil, nil, Worktree{}
	if c.Notify.Command() != "" {
		c.Notify = ""
	}
	if c.RunsChecks() {
		c.RunChecks = nil
	}
	return c
}

func shellWords(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = text.ShellQuote(word)
	}
	return strings.Join(quoted, " ")
}

// visible spells out line breaks and escape sequences, which could hide a part of a command from its reader.
func visible(s string) string {
	if strings.HasPrefix(s, `"`) || strings.ContainsFunc(s, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(s)
	}
	return s
}
