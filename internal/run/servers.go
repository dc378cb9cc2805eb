package run

import "encoding/json"

// A Server is an MCP server as a run began with it. Its command and environment may hold secrets, and are not stored.
type Server struct {
	Name  string   `json:"name"`
	Tools []string `json:"tools"`
	// Digest is the SHA-256 of its command.
	Digest string `json:"digest"`
}

// A ToolCall is a call to an MCP server that succeeded. What it returned is not stored.
type ToolCall struct {
	Server    string          `json:"server"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// ToolCalls returns those that a worker has made in this run, or with "" those of all workers.
func (s State) ToolCalls(worker string) []ToolCall {
	var calls []ToolCall
	for _, d := range s.Dispatches {
		if worker == "" || d.Worker == worker {
			calls = append(calls, d.ToolCalls...)
		}
	}
	return calls
}
