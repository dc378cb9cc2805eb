package phases

import (
	"fmt"
	"slices"
	"strings"

	"okstra/phases/lead"

	"okstra/internal/run"
	"okstra/phases/internal/frozen"
)

// findServers pins the MCP servers that the brief lists, and says which workers go without.
func (a *admission) findServers() error {
	if len(a.roster) == 0 {
		return nil
	}
	names := strings.FieldsFunc(strings.ToLower(strings.Join(a.Brief.List("mcp-servers"), ",")), func(r rune) bool { return r == ',' || r == ' ' })
	// An issue's text stands under its title in a brief, and its author must not get to ask for a server.
	if top := strings.TrimSpace(a.Brief.Text); len(names) > 0 && strings.TrimLeft(top, "-`~") == top {
		a.notices = append(a.notices, "The brief's mcp-servers is ignored, since its front matter is not at the very top.")
		return nil
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		server, err := a.Config.Server(name)
		if err != nil {
			return fmt.Errorf("mcp-servers in the brief: %w", err)
		}
		a.servers = append(a.servers, frozen.Pin(server))
	}
	for _, w := range a.roster {
		if len(a.servers) > 0 && w.Role != run.RoleWriter && !lead.ProviderSpec(a.Config, w).TakesServers() {
			a.notices = append(a.notices, fmt.Sprintf("%s gets no MCP server, since okstra cannot hold %s to the listed tools.", w.ID, w.Provider))
		}
	}
	return nil
}
