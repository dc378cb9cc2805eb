// Package frozen keeps what a run began with, so that it goes on with the same: its prompts, and the config's commands.
package frozen

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/mcp"
	"okstra/internal/run"
	"okstra/internal/store"
	"okstra/internal/sys/disk"
	"okstra/prompts"
	"okstra/schemas"
)

// folder, in a run's, holds its copies of the templates.
const folder = "contracts"

// Contracts lists the templates that a task type needs, as this okstra has them.
func Contracts(profile run.Profile) ([]run.Contract, error) {
	duties := slices.Clone(profile.Duties)
	for _, seat := range profile.Roles {
		duties = append(duties, seat.Duty)
	}
	if profile.Rounds > 0 {
		duties = append(duties, "vote")
	}
	contracts := []run.Contract{}
	for _, path := range prompts.Paths(slices.DeleteFunc(duties, func(duty string) bool { return duty == "" })...) {
		content, err := fs.ReadFile(prompts.Templates(), path)
		if err != nil {
			return nil, fmt.Errorf("%s lacks a prompt: %w", profile.Name, err)
		}
		contracts = append(contracts, run.Contract{Path: path, SchemaVersion: schemas.Version, SHA256: sum(content)})
	}
	return contracts, nil
}

func sum(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

// Prompts copies a task type's templates into a run's folder, and returns the event that pins them.
func Prompts(dir store.RunDir, profile run.Profile) (run.PromptsFrozen, error) {
	contracts, err := Contracts(profile)
	if err != nil {
		return run.PromptsFrozen{}, err
	}
	for _, c := range contracts {
		content, err := fs.ReadFile(prompts.Templates(), c.Path)
		if err == nil {
			err = disk.Write(dir.Path(folder, c.Path), content)
		}
		if err != nil {
			return run.PromptsFrozen{}, err
		}
	}
	return run.PromptsFrozen{Contracts: contracts}, nil
}

// Check returns an error if a run's copies are not the ones that it pinned.
func Check(st *store.Store, s run.State) error {
	for _, c := range s.Contracts {
		path := st.Dir(s.Ref).Path(folder, c.Path)
		if content, err := os.ReadFile(path); err != nil || sum(content) != c.SHA256 {
			return fmt.Errorf("%s is missing or is not the prompt that the run began with, so no further prompt is sent; "+
				"to go on with this okstra's own prompts: okstra resume %s --refreeze", st.Rel(path), s.Task)
		}
	}
	return nil
}

// Templates returns those with which a run words a duty. One that its profile does not name was not copied.
func Templates(dir store.RunDir, s run.State, duty string) fs.FS {
	for _, path := range prompts.Paths(duty) {
		if !slices.ContainsFunc(s.Contracts, func(c run.Contract) bool { return c.Path == path }) {
			return prompts.Templates()
		}
	}
	return os.DirFS(dir.Path(folder))
}

// Pin returns what a run keeps of an MCP server.
func Pin(server mcp.Server) run.Server {
	return run.Server{Name: server.Name, Tools: server.Tools, Digest: sum([]byte(strings.Join(server.Command, "\x00")))}
}

// Servers returns the MCP servers that a run began with. Their environments are the config's as it is now,
// and a tool that it no longer lists is left out, since it may have turned out to write.
func Servers(cfg config.Config, pinned []run.Server) ([]mcp.Server, error) {
	var servers []mcp.Server
	for _, pin := range pinned {
		server, err := cfg.Server(pin.Name)
		if err != nil {
			return nil, fmt.Errorf("the run began with an MCP server that it cannot have now: %w", err)
		}
		server.Tools = slices.DeleteFunc(slices.Clone(pin.Tools), func(tool string) bool { return !slices.Contains(server.Tools, tool) })
		if Pin(server).Digest != pin.Digest || len(server.Tools) == 0 {
			return nil, fmt.Errorf("mcp.%s in the config has another command or other tools than the run began with; put it back, or start a new run", pin.Name)
		}
		servers = append(servers, server)
	}
	return servers, nil
}
