// Package provider knows the agent CLIs: how to start each one, read its stream
// and tell why it failed. A provider is one file and one entry in builtins.
package provider

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"okstra/internal/mcp"
	"okstra/internal/run"
	"okstra/internal/sys/sandbox"
	"okstra/schemas"
)

// builtins is in the order of preference.
var builtins = []*cli{&claude, &codex, &gemini, &grok, &kimi, &antigravity}

// A Spec picks a provider and its model.
type Spec struct {
	Name  string `json:"name"`
	Model string `json:"model,omitempty"`
	// Effort is how hard the model should reason, in the CLI's own word for it.
	Effort string `json:"effort,omitempty"`
	// Command, when set, makes this a command provider, whatever its name.
	Command []string `json:"command,omitempty"`
	// ACP, when set, is the command of an agent that speaks the Agent Client Protocol.
	ACP []string `json:"acp,omitempty"`
	// TTY gives a command provider a pty for its output.
	TTY bool `json:"tty,omitempty"`
	// Sandbox is the operator's word on confining it, if they gave one.
	Sandbox *bool `json:"sandbox,omitempty"`
	// Variables names the secret variables that it keeps beside those that it is known to need.
	Variables []string `json:"variables,omitempty"`
}

// A Request is what one dispatch asks of a provider.
type Request struct {
	Spec
	Worker, Step string
	// Dir is the tree to work in, and Project the operator's checkout that it was made from.
	Dir, Project string
	Write        bool
	GitDirs      []string
	// Prompt, Schema and Input are paths.
	Prompt, Schema, Input string
	// Scratch is a private folder outside the project, which goes when the worker ends.
	Scratch string
	// Images are the paths of the brief's screenshots.
	Images []string
	// Servers are the only MCP servers that the CLI may start.
	Servers []mcp.Link
	// Policy, unless nil, confines the worker. It says what the work needs, and the provider adds its own needs.
	Policy *sandbox.Policy
	// Transcripts, if set, has the conversation saved: in that folder, where the CLI's own is private. Continues is the one to go on with.
	Transcripts string
	Continues   *run.Conversation
	// ByHand asks for the CLI's own interface on that conversation, or with none for a shell.
	ByHand bool

	images   []image
	confined confinement
}

// An Invocation is a command line, ready to run.
type Invocation struct {
	Argv []string
	// Set holds NAME=value entries to add to the environment, and Unset names to take out.
	Set, Unset []string
	Stdin      string
	// TTY gives it a pty for both outputs, and StdoutTTY for the first alone.
	TTY, StdoutTTY bool
	// Secrets holds NAME=value entries that reach the CLI by another way than its environment.
	Secrets []string
	// Dialogue, when set, writes the CLI's input in place of Stdin.
	Dialogue Dialogue
	// Policy is nil for a process that is not confined.
	Policy *sandbox.Policy
	Logins Logins
}

// A Dialogue talks to a CLI while it works. Its methods, and the functions that it sends,
// are to be called from the goroutine that feeds the [Stream].
type Dialogue interface {
	// Begin starts to write to the CLI's stdin, and closes that when it is done.
	Begin(stdin io.WriteCloser) <-chan func()
	// Tell hands the CLI a message for the turn that is under way, and reports whether it takes one.
	Tell(words string) bool
	// Cancel asks the CLI to stop, without waiting for it.
	Cancel()
}

// A client is a parser that also writes its CLI's input.
type client interface {
	Dialogue
	setPrompt(prompt string)
}

// A cli is everything that sets one provider apart.
type cli struct {
	name, program string
	// install and login are remedies, each a sentence without its full stop.
	install, login string
	// env holds NAME=value entries for every start of it.
	env []string
	// least is the oldest version that is known to work.
	least string
	// efforts are the reasoning efforts that it takes, unless it takes any.
	efforts   []string
	anyEffort bool
	// takesServers is set if it can be given MCP servers, and kept from any others.
	takesServers bool
	// steers is set if a second prompt of the Agent Client Protocol joins the turn of the first.
	steers bool
	// loads names the project's instruction files that it reads by itself.
	loads []string
	// history is nil unless it can continue a conversation.
	history *history
	// needs is nil for a program of the operator's.
	needs     *needs
	invoke    func(r Request, prompt string) (Invocation, error)
	newParser func(*Stream) parser
	// checks looks at the login and the sandbox, without a model request.
	checks func(examiner) []Check
}

// Names lists the built-in providers, the preferred ones first.
func Names() []string {
	var names []string
	for _, c := range slices.Concat(builtins, presets) {
		names = append(names, c.name)
	}
	return names
}

// Installed lists those of [Names] whose program is on the PATH.
func Installed() []string {
	var names []string
	for _, c := range slices.Concat(builtins, presets) {
		if _, err := find(c.program); err == nil {
			names = append(names, c.name)
		}
	}
	return names
}

// IsPreset reports whether s is one of [Names] that is reached through the Agent Client Protocol.
func (s Spec) IsPreset() bool {
	c, _ := lookup(s)
	return slices.Contains(presets, c)
}

func lookup(spec Spec) (*cli, error) {
	if len(spec.Command) > 0 {
		return commandCLI(spec), nil
	}
	if len(spec.ACP) > 0 {
		return acpCLI(spec), nil
	}
	known := slices.Concat(builtins, presets)
	i := slices.IndexFunc(known, func(c *cli) bool { return c.name == spec.Name })
	if i < 0 {
		return nil, fmt.Errorf("unknown provider %q; choose from %s, or give it a command in the config",
			spec.Name, strings.Join(Names(), ", "))
	}
	return known[i], nil
}

// Prepare returns the command line for r, and the stream that reads its output
// and passes the readable lines to show. It reads this process's environment.
func Prepare(r Request, show func(line string)) (Invocation, *Stream, error) {
	c, err := lookup(r.Spec)
	if err != nil {
		return Invocation{}, nil, err
	}
	program := c.program
	if !strings.Contains(program, "/") {
		if program, err = find(program); err != nil {
			return Invocation{}, nil, fmt.Errorf("%s is not on the PATH. %s", c.program, c.install)
		}
	}
	saved, err := os.ReadFile(r.Prompt)
	if err != nil {
		return Invocation{}, nil, fmt.Errorf("read the prompt: %w", err)
	}
	if r.confined, err = confine(c, program, r); err != nil {
		return Invocation{}, nil, fmt.Errorf("confine %s: %w", c.name, err)
	}
	if err := r.keepHistory(c); err != nil {
		return Invocation{}, nil, err
	}
	invoke := c.invoke
	if r.ByHand {
		if r.Schema = ""; r.Continues == nil {
			program, invoke = r.shell(), func(Request, string) (Invocation, error) { return Invocation{}, nil }
		}
	}
	prompt := string(saved)
	if r.Continues == nil { // a conversation has all this already
		if prompt = instructions(r.Dir, r.Step, c.loads) + prompt; r.Write && r.confined.home != "" {
			prompt = confinedNote + prompt
		}
		if r.images, err = r.readImages(); err != nil {
			return Invocation{}, nil, err
		}
	}
	invocation, err := invoke(r, prompt)
	if err != nil {
		return Invocation{}, nil, fmt.Errorf("prepare %s: %w", c.name, err)
	}
	invocation.Argv = slices.Insert(invocation.Argv, 0, program)
	invocation.Set = slices.Concat(invocation.Set, c.env, r.confined.set, shimsLast(), []string{"OKSTRA_WORKER=" + r.Worker})
	invocation.Unset, invocation.Policy, invocation.Logins = slices.Concat(invocation.Unset, r.confined.unset), r.confined.policy, r.confined.logins
	stream := newStream(c, r, show)
	if talks, ok := stream.parser.(client); ok {
		talks.setPrompt(invocation.Stdin)
		invocation.Dialogue = talks
	}
	return invocation, stream, nil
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
	// ResetsAt is when a usage limit ends, if the CLI said.
	ResetsAt time.Time
	// Conversation is the one that was saved, if any. Worked says that the model said or did anything.
	Conversation *run.Conversation
	Worked       bool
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

// CheckEffort refuses an effort that the provider would ignore or pass on unchecked.
// A program of the config, and an agent that speaks ACP, judge it themselves.
func (s Spec) CheckEffort() error {
	c, err := lookup(s)
	switch {
	case s.Effort == "":
		return nil
	case err != nil:
		return err
	case c.anyEffort, slices.Contains(c.efforts, s.Effort):
		return nil
	case len(c.efforts) == 0:
		return fmt.Errorf("%s cannot be given a reasoning effort from outside; leave %q out, and set it in that CLI's own settings", s.Name, s.Effort)
	default:
		return fmt.Errorf("%s has no reasoning effort %q; choose from %s", s.Name, s.Effort, strings.Join(c.efforts, ", "))
	}
}
