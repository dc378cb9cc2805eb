package lead

import (
	"slices"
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

// aboutServices tells a worker that writes, or one that plans, what commands will find running.
func aboutServices(all config.Services, writes bool, t TaskType) []prompts.Attachment {
	if len(all) == 0 || !writes && !slices.Contains(t.Phases, run.PhasePlanVote) {
		return nil
	}
	lines := []string{"Each check, and each worker that writes, gets these running for it alone, newly started. Start none yourself, and fix no port in code:\n" +
		"they are on 127.0.0.1, at $OKSTRA_PORT_<SERVICE> and in the variables below. No command finds data that another has stored."}
	for _, s := range all {
		words := []string{"- " + s.Name + " (" + strings.Join(s.Provides, ", ") + ")"}
		for _, entry := range s.Env {
			name, _, _ := strings.Cut(entry, "=")
			words = append(words, "$"+name)
		}
		line := strings.Join(words, " ")
		if s.Prepare != "" {
			line += "; before each check okstra runs `" + s.Prepare + "`, which a worker runs itself"
		}
		lines = append(lines, line)
	}
	return []prompts.Attachment{{Title: "Services", Text: strings.Join(lines, "\n")}}
}
