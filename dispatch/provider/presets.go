package provider

// presets are agents that speak the Agent Client Protocol and need no config.
var presets = []*cli{&opencode, &copilot}

var opencode = cli{
	name:      "opencode",
	program:   "opencode",
	install:   "Install it with `npm install -g opencode-ai`",
	login:     "Run `opencode auth login`",
	least:     "1.18.33",
	anyEffort: true,
	invoke:    invokeOpencode,
	newParser: newACPClient,
}

// opencodeReadOnly takes tools away, since opencode asks for none by default. An MCP server's tool is named server_tool.
const opencodeReadOnly = `{"edit":"deny","bash":"deny","task":"deny","webfetch":"deny","*_*":"deny"}`

func invokeOpencode(r Request, prompt string) (Invocation, error) {
	in := Invocation{Argv: []string{"acp"}, Stdin: prompt}
	if !r.Write {
		// Plugins are its hooks, and the project's config may name MCP servers.
		in.Argv = append(in.Argv, "--pure")
		in.Set = []string{"OPENCODE_PERMISSION=" + opencodeReadOnly, "OPENCODE_DISABLE_PROJECT_CONFIG=1"}
	}
	return in, nil
}

// Copilot is written from GitHub's docs: the real program has not been run.
var copilot = cli{
	name:      "copilot",
	program:   "copilot",
	install:   "Install it with `npm install -g @github/copilot`",
	login:     "Run `copilot login`",
	anyEffort: true,
	invoke: func(_ Request, prompt string) (Invocation, error) {
		return Invocation{Argv: []string{"--acp", "--stdio"}, Stdin: prompt}, nil
	},
	newParser: newACPClient,
}
