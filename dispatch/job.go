package dispatch

import (
	"time"

	"okstra/dispatch/provider"
	"okstra/internal/lang/say"
	"okstra/internal/mcp"
	"okstra/internal/run"
	"okstra/internal/secret"
	"okstra/internal/services"
	"okstra/internal/sys/sandbox"
	"okstra/internal/toolchain/testoutput"
	"okstra/schemas"
)

// A Job is one process for a launcher to run: a worker's CLI, or one of the lead's shell commands.
type Job struct {
	// Name is unique within the run, and made of letters, digits, '.', '_' and '-'.
	Name   string `json:"name"`
	Worker string `json:"worker"`
	Step   string `json:"step"`
	// Home is the job's own folder, for its lock, check-in and result.
	Home string `json:"home"`
	// Dir is where the process runs.
	Dir string `json:"dir"`
	// Project is the operator's checkout, whose ignored settings Dir lacks.
	Project string `json:"project,omitempty"`
	// Log gets the readable lines, and Pulse a [run.Pulse] whenever that changes.
	Log     string        `json:"log"`
	Pulse   string        `json:"pulse"`
	Timeout time.Duration `json:"timeout"`
	// Stall, unless zero, is how long a worker may say and do nothing.
	Stall time.Duration `json:"stall,omitempty"`
	// Busy, unless zero, is how long the process may compute. Unlike Timeout, it does not run out sooner on a loaded machine.
	Busy time.Duration `json:"busy,omitempty"`
	// Secrets are hidden in what the process prints, as are those of the environment. Only the job's ticket holds them.
	Secrets []secret.Value `json:"secrets,omitempty"`
	// Sandbox, unless nil, confines the process and all that it starts.
	Sandbox *sandbox.Policy `json:"sandbox,omitempty"`

	// Services, unless nil, are started for this process alone.
	Services *services.Plan `json:"services,omitempty"`

	// Shell, when set, is run by sh, and the fields below are unused. Such a job opens no pane.
	Shell string `json:"shell,omitempty"`
	// Why explains a Shell job that is meant to fail, in its log.
	Why string `json:"why,omitempty"`
	// Tests, unless nil, has the output of a Shell job read test by test, for [Job.Report].
	Tests *testoutput.Options `json:"tests,omitempty"`
	// SetsUp marks a Shell job that is worktree.setup.
	SetsUp bool `json:"setsUp,omitempty"`

	Provider provider.Spec `json:"provider"`
	// Write lets the worker change files in Dir.
	Write bool `json:"write,omitempty"`
	// GitDirs are the folders outside Dir that a commit writes to.
	GitDirs []string `json:"gitDirs,omitempty"`
	// Unset names the variables that the process runs without.
	Unset []string `json:"unset,omitempty"`
	// Env holds NAME=value entries that are no secret, added to the operator's environment.
	Env []string `json:"env,omitempty"`
	// Prompt, Schema and Input are paths: of the prompt, the answer's JSON Schema, and the prompt's data.
	Prompt string `json:"prompt,omitempty"`
	Schema string `json:"schema,omitempty"`
	Input  string `json:"input,omitempty"`
	// Transcripts, if set, is where the worker's conversation is kept, and Continues the one that Prompt goes on with.
	// If that cannot be done, the prompt at Afresh takes Prompt's place.
	Transcripts string            `json:"transcripts,omitempty"`
	Continues   *run.Conversation `json:"continues,omitempty"`
	Afresh      string            `json:"afresh,omitempty"`
	// ByHand puts the operator in the worker's place. Such a job opens no pane: see [Handed].
	ByHand bool `json:"byHand,omitempty"`
	// Images are the absolute paths of the brief's screenshots.
	Images []string `json:"images,omitempty"`
	// Servers are the MCP servers whose listed tools the worker may call. They run in Project.
	Servers []mcp.Server `json:"servers,omitempty"`
}

// A Result is a launcher's report on its job.
type Result struct {
	SchemaVersion int `json:"schemaVersion"`
	// Failure is empty when the worker said that it succeeded and gave an answer,
	// or when a shell command ran to its end, whatever its exit code.
	Failure schemas.Failure `json:"failure,omitempty"`
	// Reason says what went wrong and what to do about it.
	Reason   string `json:"reason,omitempty"`
	ExitCode int    `json:"exitCode"`
	// Unserved says that the job was lost since its services did not start. Lingered says that a set-up left a process, which was ended.
	Unserved bool `json:"unserved,omitempty"`
	Lingered bool `json:"lingered,omitempty"`
	// Said has the sentences behind Reason.
	Said say.Sentences `json:"said,omitempty"`
	// Answer is the last JSON object of the worker's final words, not yet held against the schema.
	// With [schemas.FailureInvalid] it is the end of what the worker said instead.
	Answer string `json:"answer,omitempty"`
	// Output is the end of what a shell command printed.
	Output string `json:"output,omitempty"`
	// Commands are the shell commands that the stream shows the worker to have run, denied ones left out.
	Commands []string      `json:"commands,omitempty"`
	Model    string        `json:"model,omitempty"`
	Usage    schemas.Usage `json:"usage"`
	// Waited is the time spent waiting out rate limits inside the CLI.
	Waited time.Duration `json:"waited,omitempty"`
	// ResetsAt is when a usage limit ends, if the CLI said.
	ResetsAt time.Time `json:"resetsAt,omitzero"`
	// ToolCalls are the worker's calls to MCP servers that succeeded, and ServerFaults say why a server ended early.
	ToolCalls    []run.ToolCall `json:"toolCalls,omitempty"`
	ServerFaults []string       `json:"serverFaults,omitempty"`
	// Conversation is the one that the CLI has saved, if it was asked to.
	Conversation *run.Conversation `json:"conversation,omitempty"`

	// worked says that the model said or did anything.
	worked bool
}
