package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"okstra/internal/text"
)

// codexEffort is for a worker that nobody gave one. Codex's own default, for its default model, is low.
const codexEffort = "medium"

var codexEffortKey = text.Pattern(`(?m)^\s*["']?model_reasoning_effort["']?\s*=`)

func codexConfig(dirs ...string) string { return strings.Join(codexConfigs(dirs...), "") }

// codexConfigs returns the text of the machine's and the user's config files, and of the projects' in dirs.
func codexConfigs(dirs ...string) (all []string) {
	paths := []string{"/etc/codex/config.toml", "/etc/codex/managed_config.toml", filepath.Join(codexFolder.real(), "config.toml")}
	for _, dir := range dirs {
		paths = append(paths, filepath.Join(dir, ".codex", "config.toml"))
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			content, _ := os.ReadFile(path) // Codex cannot read it either
			all = append(all, string(content)+"\n")
		}
	}
	return all
}

// codexEffortFlags leaves an effort alone that the user has set in Codex's own config.
func codexEffortFlags(effort string) []string {
	if effort == "" && codexEffortKey().MatchString(codexConfig()) {
		return nil
	}
	if effort == "minimal" { // no model offers it any more, and a config may still say it
		effort = "low"
	}
	return []string{"-c", "model_reasoning_effort=" + cmp.Or(effort, codexEffort)}
}

var (
	codexModelKey = text.Pattern(`(?m)^\s*["']?(model|profile)["']?\s*=\s*["']([^"'\n]+)["']`)
	tomlTable     = text.Pattern(`(?m)^\s*\[`)
)

// codexModel returns the model that the machine's or the user's config sets, or "". A profile may set any, so it stands for its model.
func codexModel() string {
	set := map[string]string{}
	for _, config := range codexConfigs() {
		for _, match := range codexModelKey().FindAllStringSubmatch(tomlTable().Split(config, 2)[0], -1) {
			set[match[1]] = match[2]
		}
	}
	if set["profile"] != "" {
		return "profile " + set["profile"]
	}
	return set["model"]
}

// codexServers returns the servers' names, quoted. Listing starts none of them.
func codexServers(r Request, flags []string) ([]string, error) {
	program, err := find("codex")
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), checkTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, append([]string{"mcp", "list", "--json"}, flags...)...)
	// It asks each remote server how to log in, with any variables that the tree's config names.
	secret := text.SecretNames(os.Environ())
	environ := slices.DeleteFunc(os.Environ(), func(entry string) bool { return slices.Contains(secret, strings.SplitN(entry, "=", 2)[0]) })
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.Dir, slices.Concat(environ, shimsLast()), checkPipeGrace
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
