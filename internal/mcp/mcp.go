// Package mcp gives workers the read-only tools of MCP servers, and nothing else of them.
//
//	agent CLI ──stdio──▶ okstra _mcp FILE ──stdio──▶ server
//
// The CLI starts a relay in place of each server. The relay reads the server's command and environment from a private
// file, so that no command line shows them. It passes on only calls of the listed tools, and notes those that succeed.
package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"okstra/internal/run"
	"okstra/internal/sys/disk"
)

// RelayCommand is the hidden subcommand that a CLI runs as a server. Its arguments go to [Main].
const RelayCommand = "_mcp"

// Prefix starts a server's name in a CLI, where it must not meet one of the user's or the project's.
const Prefix = "okstra-"

// A Server is a program that speaks MCP on stdin and stdout.
type Server struct {
	Name    string   `json:"name"`
	Command []string `json:"command"`
	// Env holds NAME=value entries, which may be secret.
	Env []string `json:"env,omitempty"`
	// Tools names those that only read.
	Tools []string `json:"tools"`
}

// A Link is what a CLI is told of a server. None of it is secret.
type Link struct {
	Name    string   `json:"-"`
	Tools   []string `json:"-"`
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// An order is the private file of one relay.
type order struct {
	Server
	Dir string `json:"dir"`
	// Environ is all of the server's environment, since CLIs pass on only a part of theirs.
	Environ []string `json:"environ"`
	// Door, if set, is all that the file holds: the relay runs elsewhere.
	Door *door `json:"door,omitempty"`
}

// An entry is a line of a relay's record: a call that succeeded, or why the server is gone.
type entry struct {
	Call  *run.ToolCall `json:"call,omitempty"`
	Fault string        `json:"fault,omitempty"`
}

func orderPath(private, server string) string { return filepath.Join(private, "mcp-"+server+".json") }
func recordPath(orderPath string) string      { return orderPath + ".record" }

// Prepare writes a relay's file for each server into a private folder. The servers will run in dir, with environ and their own.
func Prepare(servers []Server, private, dir string, environ []string) ([]Link, error) {
	var links []Link
	for _, s := range servers {
		self, err := os.Executable()
		path := orderPath(private, s.Name)
		if err = errors.Join(err, disk.WriteJSON(path, order{Server: s, Dir: dir, Environ: environ})); err != nil {
			return nil, err
		}
		links = append(links, Link{Name: Prefix + s.Name, Tools: s.Tools, Command: self, Args: []string{RelayCommand, path}})
	}
	return links, nil
}

// Record returns what the relays of [Prepare] have noted: the calls that succeeded, and a sentence for each server that failed.
func Record(servers []Server, private string) (calls []run.ToolCall, faults []string) {
	for _, s := range servers {
		record, _ := os.ReadFile(recordPath(orderPath(private, s.Name))) // with none, no call can be cited
		var fault string
		for line := range bytes.Lines(record) {
			var e entry
			if json.Unmarshal(line, &e) != nil {
				continue
			}
			if e.Call != nil {
				calls = append(calls, *e.Call)
			} else {
				fault = e.Fault
			}
		}
		if fault != "" {
			faults = append(faults, s.Name+": "+fault)
		}
	}
	return calls, faults
}
