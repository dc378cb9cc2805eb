package phases

import (
	"fmt"
	"slices"
	"strings"

	"okstra/internal/config"
	"okstra/internal/mcp"
	"okstra/internal/run"
	"okstra/phases/internal/frozen"
	"okstra/prompts"
)

// findServers pins the MCP servers that the brief lists, and says which workers go without.
func (a *Admission) findServers() error {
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
		if len(a.servers) > 0 && w.Role != run.RoleWriter && !providerSpec(a.Config, w).TakesServers() {
			a.notices = append(a.notices, fmt.Sprintf("%s gets no MCP server, since okstra cannot hold %s to the listed tools.", w.ID, w.Provider))
		}
	}
	return nil
}

// serversRule is in a prompt only if its worker has a server.
const serversRule = `You may call these tools, only to read. A finding that rests on one cites the call as evidence:
path "mcp:SERVER/TABLE", line 0, and as the quote the whole query as you sent it (or the call's arguments, as JSON).
okstra accepts that beside quotes of files, but only for a call of yours that succeeded and names the table.
`

// serversFor returns the MCP servers that a worker gets, and what its prompt says of them. The report writer works from the findings.
func serversFor(cfg config.Config, s run.State, w run.Worker) ([]mcp.Server, []prompts.Attachment, error) {
	if len(s.Servers) == 0 || w.Role == run.RoleWriter || !providerSpec(cfg, w).TakesServers() {
		return nil, nil, nil
	}
	servers, err := frozen.Servers(cfg, s.Servers)
	lines := []string{serversRule}
	for _, server := range servers {
		lines = append(lines, "- "+server.Name+": "+strings.Join(server.Tools, ", "))
	}
	return servers, []prompts.Attachment{{Title: "MCP servers", Text: strings.Join(lines, "\n")}}, err
}
