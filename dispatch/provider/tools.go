package provider

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// maxCallBytes bounds the memory that a worker's tool calls take.
const maxCallBytes = 4_000_000

// toolVerbs gives each CLI's tools one short word. A tool that is not here shows under its own name.
var toolVerbs = map[string][]string{
	"read":  {"Read", "read_file", "read_many_files", "view_file"},
	"grep":  {"Grep", "grep", "grep_search"},
	"find":  {"Glob", "glob", "find_by_name"},
	"list":  {"list_directory", "list_dir"},
	"run":   {"Bash", "run_shell_command", "run_terminal_command", "run_command"},
	"edit":  {"Edit", "MultiEdit", "NotebookEdit", "replace", "search_replace", "replace_file_content"},
	"write": {"Write", "write", "write_file", "write_to_file"},
	"web":   {"WebFetch", "WebSearch", "web_fetch", "web_search", "google_web_search"},
}

// toolInput holds the arguments that say what a tool works on, under the names that the CLIs use.
type toolInput struct {
	Command     string `json:"command"`
	CommandLine string `json:"CommandLine"`
	Pattern     string `json:"pattern"`
	Query       string `json:"query"`
	URL         string `json:"url"`
	Path        string `json:"path"`
	FilePath    string `json:"file_path"`
	FileName    string `json:"filePath"`
	DirPath     string `json:"dir_path"`
	TargetFile  string `json:"target_file"`
	TargetDir   string `json:"target_directory"`
	Absolute    string `json:"AbsolutePath"`
}

type call struct{ id, verb, subject string }

// A callLog holds the tool calls that have not been denied.
type callLog struct {
	calls []call
	bytes int
}

func (l *callLog) commands() []string {
	var commands []string
	for _, c := range l.calls {
		if c.verb == "run" && c.subject != "" {
			commands = append(commands, c.subject)
		}
	}
	return commands
}

// reword gives a command that was known only by a description its real text.
func (l *callLog) reword(id, command string) {
	for i, c := range slices.Backward(l.calls) {
		if c.id == id {
			if grown := l.bytes + len(command) - len(c.subject); c.verb == "run" && grown <= maxCallBytes {
				l.calls[i].subject, l.bytes = command, grown
			}
			return
		}
	}
}

// useTool shows a tool call, and notes it until it is denied.
func (s *Stream) useTool(id, tool string, in toolInput) {
	c := call{id: id, verb: tool}
	for verb, tools := range toolVerbs {
		if slices.Contains(tools, tool) {
			c.verb = verb
		}
	}
	path := cmp.Or(in.FilePath, in.FileName, in.TargetFile, in.Absolute, in.DirPath, in.TargetDir, in.Path)
	c.subject = cmp.Or(in.Command, in.CommandLine, in.Pattern, in.Query, in.URL, s.relative(path))
	if c.verb == "grep" {
		c.subject = `"` + c.subject + `"`
	}
	s.progress()
	s.act(c.verb, c.subject)
	if size := len(c.id) + len(c.verb) + len(c.subject); s.calls.bytes+size <= maxCallBytes {
		s.calls.calls, s.calls.bytes = append(s.calls.calls, c), s.calls.bytes+size
	}
}

// deny notes that a tool call never ran.
func (s *Stream) deny(id string) {
	for i, c := range slices.Backward(s.calls.calls) {
		if c.id == id {
			s.act("deny", c.verb+" "+c.subject)
			s.calls.calls = slices.Delete(s.calls.calls, i, i+1)
			return
		}
	}
}

// act shows one line, such as "read  auth/session.go".
func (s *Stream) act(verb, subject string) {
	subject, _, more := strings.Cut(strings.TrimSpace(subject), "\n")
	if more {
		subject += " …"
	}
	if dir := s.request.Dir; len(dir) > 1 {
		subject = strings.ReplaceAll(subject, " "+dir+"/", " ")
	}
	s.show(strings.TrimSpace(fmt.Sprintf("%-5s %s", verb, subject)))
}

func (s *Stream) relative(path string) string {
	if below, err := filepath.Rel(s.request.Dir, path); err == nil && filepath.IsLocal(below) {
		return below
	}
	return path
}
