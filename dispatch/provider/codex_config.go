package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// codexEffort is for a worker that nobody gave one. Codex's own default, for its default model, is low.
const codexEffort = "medium"

var codexEffortKey = pattern(`(?m)^\s*["']?model_reasoning_effort["']?\s*=`)

// codexConfig is the text of the machine's and the user's config files, and of the projects' in dirs.
func codexConfig(dirs ...string) string {
	home := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(os.Getenv("HOME"), ".codex"))
	paths := []string{"/etc/codex/config.toml", "/etc/codex/managed_config.toml", filepath.Join(home, "config.toml")}
	for _, dir := range dirs {
		paths = append(paths, filepath.Join(dir, ".codex", "config.toml"))
	}
	var all strings.Builder
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			content, _ := os.ReadFile(path) // Codex cannot read it either
			all.WriteString(string(content) + "\n")
		}
	}
	return all.String()
}

// codexEffortFlags leaves an effort alone that the user has set in Codex's own config.
func codexEffortFlags(effort string) []string {
	if effort == "" && codexEffortKey().MatchString(codexConfig()) {
		return nil
	}
	return []string{"-c", "model_reasoning_effort=" + cmp.Or(effort, codexEffort)}
}

// codexSandboxOnly switches off what Codex would run outside its sandbox: hooks, and MCP servers of any origin.
func codexSandboxOnly(r Request) ([]string, error) {
	flags := []string{"-c", "features.hooks=false", "-c", "features.plugins=false", "-c", "features.apps=false", "-c", "notify=[]"}
	if !strings.Contains(codexConfig(r.Dir, cmp.Or(r.Project, r.Dir)), "mcp_servers") {
		return flags, nil
	}
	// Servers can be switched off only by name, and only Codex knows which files count in this folder.
	names, err := codexServers(r.Dir, flags)
	if err != nil {
		return nil, fmt.Errorf("cannot switch its MCP servers off (%w); see that `codex mcp list` works", err)
	}
	if len(names) > 0 {
		flags = append(flags, "-c", "mcp_servers={"+strings.Join(names, "={enabled=false},")+"={enabled=false}}")
	}
	return flags, nil
}

// codexServers returns the servers' names, quoted. Listing starts none of them.
func codexServers(dir string, flags []string) ([]string, error) {
	program, err := find("codex")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append([]string{"mcp", "list", "--json"}, flags...)...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = dir, append(os.Environ(), shimsLast()...), checkPipeGrace
	output, err := cmd.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return nil, errors.New(explain(string(exit.Stderr), err))
	} else if err != nil {
		return nil, err
	}
	var servers []struct {
		Name json.RawMessage `json:"name"` // a JSON string is a TOML key too
	}
	err = json.Unmarshal(output, &servers)
	names := make([]string, len(servers))
	for i, server := range servers {
		names[i] = string(server.Name)
	}
	return names, err
}
