// Package provider knows the agent CLIs: how to start each one, read its stream
// and tell why it failed. A provider is one file and one entry in builtins.
package provider

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"okstra/schemas"
)

// builtins is in the order of preference.
var builtins = []*cli{&claude, &codex, &gemini, &grok, &kimi, &antigravity}

// A Spec picks a provider and its model.
type Spec struct {
	Name  string `json:"name"`
	Model string `json:"model,omitempty"`
	// Command, when set, makes this a command provider, whatever its name.
	Command []string `json:"command,omitempty"`
	// TTY gives a command provider a pty for its output.
	TTY bool `json:"tty,omitempty"`
}

// A Request is what one dispatch asks of a provider.
type Request struct {
	Spec
	Worker, Step string
	Dir          string
	Write        bool
	GitDirs      []string
	// Prompt, Schema and Input are paths.
	Prompt, Schema, Input string
	// Scratch is a private folder outside the project, which goes when the worker ends.
	Scratch string
}

// An Invocation is a command line, ready to run.
type Invocation struct {
	Argv []string
	// Set holds NAME=value entries to add to the environment, and Unset names to take out.
	Set, Unset []string
	Stdin      string
	TTY        bool
	// Secrets holds NAME=value entries that reach the CLI by another way than its environment.
	Secrets []string
}

// A cli is everything that sets one provider apart.
type cli struct {
	name, program string
	// install and login are remedies, each a sentence without its full stop.
	install, login string
	invoke         func(r Request, prompt string) (Invocation, error)
	newParser      func(*Stream) parser
	// checks looks at the login and the sandbox, without a model request.
	checks func(examiner) []Check
}

// Names lists the built-in providers, the preferred ones first.
func Names() []string {
	names := make([]string, len(builtins))
	for i, c := range builtins {
		names[i] = c.name
	}
	return names
}

// Installed lists those of [Names] whose program is on the PATH.
func Installed() []string {
	var names []string
	for _, c := range builtins {
		if _, err := exec.LookPath(c.program); err == nil {
			names = append(names, c.name)
		}
	}
	return names
}

func lookup(spec Spec) (*cli, error) {
	if len(spec.Command) > 0 {
		return commandCLI(spec), nil
	}
	i := slices.IndexFunc(builtins, func(c *cli) bool { return c.name == spec.Name })
	if i < 0 {
		return nil, fmt.Errorf("unknown provider %q; choose from %s, or give it a command in the config",
			spec.Name, strings.Join(Names(), ", "))
	}
	return builtins[i], nil
}

// Prepare returns the command line for r, and the stream that reads its output
// and passes the readable lines to show. It reads this process's environment.
func Prepare(r Request, show func(line string)) (Invocation, *Stream, error) {
	c, err := lookup(r.Spec)
	if err != nil {
		return Invocation{}, nil, err
	}
	if !strings.Contains(c.program, "/") {
		if _, err := exec.LookPath(c.program); err != nil {
			return Invocation{}, nil, fmt.Errorf("%s is not on the PATH. %s", c.program, c.install)
		}
	}
	prompt, err := os.ReadFile(r.Prompt)
	if err != nil {
		return Invocation{}, nil, fmt.Errorf("read the prompt: %w", err)
	}
	invocation, err := c.invoke(r, string(prompt))
	if err != nil {
		return Invocation{}, nil, fmt.Errorf("prepare %s: %w", c.name, err)
	}
	invocation.Argv = slices.Insert(invocation.Argv, 0, c.program)
	return invocation, newStream(c, r, show), nil
}

// An Outcome is what a worker's output and exit come to.
type Outcome struct {
	Failure schemas.Failure
	Reason  string
	// Answer is a JSON object or, with [schemas.FailureInvalid], the end of what was said instead.
	Answer   string
	Commands []string
	Model    string
	Usage    schemas.Usage
}

// withFlag appends a flag and its value, unless the value is empty.
func withFlag(args []string, flag, value string) []string {
	if value == "" {
		return args
	}
	return append(args, flag, value)
}

// scratchFile writes a file for the CLI's eyes only, and returns its path.
func (r Request) scratchFile(name string, content []byte) (string, error) {
	path := filepath.Join(r.Scratch, name)
	return path, os.WriteFile(path, content, 0o600)
}
