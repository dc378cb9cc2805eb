package config

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"

	"okstra/internal/mcp"
	"okstra/internal/text"
)

// An MCPServer is one that a brief may ask for.
type MCPServer struct {
	Command []string
	// Env holds NAME=value entries, in which ${NAME} stands for a variable of the operator's.
	Env []string
	// Tools names those that only read. No other can be called.
	Tools []string
}

var (
	// CLIs join a server's name to its tools' with underscores, within 64 characters.
	serverName   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,19}$`) })
	toolName     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w.-]+$`) })
	variableName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z_]\w*$`) })
	reference    = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`) })
)

func (s *MCPServer) keys() keys {
	return keys{"command": into(&s.Command, command), "env": into(&s.Env, variables), "tools": into(&s.Tools, toolNames)}
}

func mcpServer(name string, v value) (s MCPServer, err error) {
	if !serverName().MatchString(name) {
		return s, v.errorf("%q cannot be a server's name; use up to 20 letters, digits and -", name)
	}
	switch err = v.fields(s.keys()); {
	case err != nil:
	case s.Command == nil:
		err = v.errorf("has no command; name the server's program, as in command: [/path/to/server, --flag]")
	case len(s.Tools) == 0:
		err = v.errorf("has no tools; name those that only read, as in tools: [query]")
	case slices.ContainsFunc(s.Command, reference().MatchString):
		err = v.errorf("${…} is filled in only under env, since anyone can see a command line; give the value there")
	}
	return s, err
}

func toolNames(v value) ([]string, error) {
	return listOf(v, func(item value) (string, error) {
		word, err := item.word()
		if err == nil && !toolName().MatchString(word) {
			err = item.errorf("%q is not a tool's name; name each tool in full, with commas between them", word)
		}
		return word, err
	})
}

func variables(v value) (all []string, err error) {
	err = v.entries(func(name string, entry value) error {
		content, err := entry.script()
		if err == nil && !variableName().MatchString(name) {
			err = entry.errorf("%q is not a variable's name; use letters, digits and _", name)
		}
		all = append(all, name+"="+content)
		return err
	})
	return all, err
}

// Server returns the MCP server called name, ready to start, or why it could not.
func (c Config) Server(name string) (mcp.Server, error) {
	defined, ok := c.MCP[name]
	if !ok {
		remedy := "define it under `mcp` in the config"
		if len(c.MCP) > 0 {
			remedy = advise(name, slices.Sorted(maps.Keys(c.MCP)))
		}
		return mcp.Server{}, fmt.Errorf("the config has no MCP server %.60q; %s", name, remedy)
	}
	if _, err := exec.LookPath(defined.Command[0]); err != nil {
		return mcp.Server{}, fmt.Errorf("the MCP server %s cannot start: %s was not found, or is not executable; install it, or mend mcp.%[1]s.command in the config", name, defined.Command[0])
	}
	server := mcp.Server{Name: name, Command: defined.Command, Tools: defined.Tools}
	var unset []string
	for _, entry := range defined.Env {
		server.Env = append(server.Env, reference().ReplaceAllStringFunc(entry, func(written string) string {
			variable := strings.Trim(written, "${}")
			content, set := os.LookupEnv(variable)
			if !set {
				unset = append(unset, variable)
			}
			return content
		}))
	}
	if len(unset) > 0 {
		return mcp.Server{}, fmt.Errorf("the MCP server %s needs %s, which is not set; export it, or mend mcp.%[1]s.env in the config", name, text.Line(unset[0]))
	}
	return server, nil
}
