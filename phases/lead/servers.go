package lead

import (
	"strings"

	"okstra/dispatch/provider"
	"okstra/internal/config"
	"okstra/internal/mcp"
	"okstra/internal/run"
	"okstra/phases/internal/frozen"
	"okstra/prompts"
)

// serversRule is in a prompt only if its worker has a server.
const serversRule = `You may call these tools, only to read. A finding that rests on one cites the call as evidence:
path "mcp:SERVER/TABLE", line 0, and as the quote the whole query as you sent it (or the call's arguments, as JSON).
okstra accepts that beside quotes of files, but only for a call of yours that succeeded and names the table.
`

// serversFor returns the MCP servers that a worker gets, and what its prompt says of them. The report writer works from the findings.
func serversFor(cfg config.Config, s run.State, w run.Worker) ([]mcp.Server, []prompts.Attachment, error) {
	if len(s.Servers) == 0 || w.Role == run.RoleWriter || !ProviderSpec(cfg, w).TakesServers() {
		return nil, nil, nil
	}
	servers, err := frozen.Servers(cfg, s.Servers)
	lines := []string{serversRule}
	for _, server := range servers {
		lines = append(lines, "- "+server.Name+": "+strings.Join(server.Tools, ", "))
	}
	return servers, []prompts.Attachment{{Title: "MCP servers", Text: strings.Join(lines, "\n")}}, err
}

// ProviderSpec says how a worker's program is started.
func ProviderSpec(cfg config.Config, w run.Worker) provider.Spec {
	own := cfg.Providers[w.Provider]
	return provider.Spec{
		Name: w.Provider, Model: w.Model, Effort: w.Effort, Command: own.Command, ACP: own.ACP, TTY: own.TTY,
		Sandbox: own.Sandbox, Variables: cfg.Sandbox.Env,
	}
}
