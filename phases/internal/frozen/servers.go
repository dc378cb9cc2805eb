package frozen

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/mcp"
	"okstra/internal/run"
)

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
