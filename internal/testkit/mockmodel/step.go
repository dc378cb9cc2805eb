package mockmodel

import (
	"net/http"
	"strconv"
	"strings"
)

// structuredOutput is the tool through which Claude Code takes an answer that has a schema.
const structuredOutput = "StructuredOutput"

// A Step is one turn of the model, in terms that hold for any CLI.
type Step struct {
	play                         func(toolset, Conversation) reply
	status                       int
	header                       http.Header
	body                         object
	contextTokens, thoughtTokens int
}

// With adds headers to the response.
func (s Step) With(header http.Header) Step {
	s.header = header
	return s
}

// Using sets the tokens of context and of thinking that a reply in Gemini's protocol claims.
func (s Step) Using(context, thoughts int) Step {
	s.contextTokens, s.thoughtTokens = context, thoughts
	return s
}

// Say ends the conversation with a text.
func Say(text string) Step {
	return Step{play: func(toolset, Conversation) reply { return reply{text: text} }}
}

// Answer ends the conversation with a value as JSON, in the way that the CLI asks for.
func Answer(value any) Step {
	return Step{play: func(_ toolset, c Conversation) reply {
		if c.Offers(structuredOutput) {
			return call(structuredOutput, value)
		}
		return reply{text: string(marshal(value))}
	}}
}

// Read calls the CLI's tool for reading a file.
func Read(path string) Step {
	return Step{play: func(t toolset, _ Conversation) reply { return t.read(path) }}
}

// Write calls the CLI's tool for creating a file of one line, whether or not it is on offer.
func Write(path, line string) Step {
	return Step{play: func(t toolset, _ Conversation) reply { return t.write(path, line+"\n") }}
}

// Shell calls the CLI's tool for running a command, whether or not it is on offer.
func Shell(command string) Step {
	return Step{play: func(t toolset, _ Conversation) reply { return t.shell(command) }}
}

// Call calls a tool that only some CLI has.
func Call(tool string, input any) Step {
	return Step{play: func(toolset, Conversation) reply { return call(tool, input) }}
}

// MCP calls a tool of an MCP server, whether or not it is on offer.
func MCP(server, tool string, input any) Step {
	return Step{play: func(_ toolset, c Conversation) reply {
		switch c.Provider {
		case "gemini":
			return call("mcp_"+server+"_"+tool, input)
		case "codex":
			return reply{namespace: "mcp__" + strings.ReplaceAll(server, "-", "_"), tool: tool, input: marshal(input)}
		default:
			return call("mcp__"+server+"__"+tool, input)
		}
	}}
}

// Refuse answers with an HTTP error.
func Refuse(status int) Step { return Step{status: status} }

// UsageLimit answers as OpenAI does when a subscription is used up.
func UsageLimit() Step {
	return Step{status: http.StatusTooManyRequests, body: object{"error": object{"type": "usage_limit_reached"}}}
}

func call(tool string, input any) reply { return reply{tool: tool, input: marshal(input)} }

// A toolset words the common steps for one CLI.
type toolset struct {
	read, shell func(argument string) reply
	write       func(path, content string) reply
}

var toolsets = map[string]toolset{
	"claude": {read: tool("Read", "file_path"), shell: tool("Bash", "command"), write: writeTool("Write", "file_path")},
	"gemini": {read: tool("read_file", "file_path"), shell: tool("run_shell_command", "command"), write: writeTool("write_file", "file_path")},
	"kimi":   {read: tool("Read", "path"), shell: tool("Bash", "command"), write: writeTool("Write", "path")},
	"opencode": {
		read: tool("read", "filePath"),
		shell: func(command string) reply {
			return call("bash", object{"command": command, "description": "A scripted command"})
		},
		write: writeTool("write", "filePath"),
	},
	"grok": {
		read: tool("read_file", "target_file"),
		shell: func(command string) reply {
			return call("run_terminal_command", object{"command": command, "description": "A scripted command"})
		},
		write: writeTool("write", "file_path"),
	},
	"codex": {
		read:  func(path string) reply { return codexExec("cat " + strconv.Quote(path)) },
		shell: codexExec,
		write: func(path, content string) reply {
			return codexExec("apply_patch <<'PATCH'\n*** Begin Patch\n*** Add File: " + path + "\n+" + content + "*** End Patch\nPATCH\n")
		},
	},
}

var codexExec = tool("exec_command", "cmd")

func tool(name, key string) func(string) reply {
	return func(argument string) reply { return call(name, object{key: argument}) }
}

func writeTool(name, pathKey string) func(path, content string) reply {
	return func(path, content string) reply { return call(name, object{pathKey: path, "content": content}) }
}
