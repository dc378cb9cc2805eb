package provider

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// presets are agents that speak the Agent Client Protocol and need no config.
var presets = []*cli{&opencode, &copilot}

var opencode = cli{
	name:      "opencode",
	program:   "opencode",
	install:   "Install it with `npm install -g opencode-ai`",
	login:     "Run `opencode auth login`",
	least:     "1.18.33",
	anyEffort: true,
	steers:    true,
	needs:     &opencodeNeeds,
	invoke:    invokeOpencode,
	newParser: newACPClient,
}

// opencodeReadOnly takes tools away, since opencode asks for none by default. An MCP server's tool is named server_tool.
const opencodeReadOnly = `{"edit":"deny","bash":"deny","task":"deny","webfetch":"deny","*_*":"deny"}`

func invokeOpencode(r Request, prompt string) (Invocation, error) {
	in := Invocation{Argv: []string{"acp"}, Stdin: prompt}
	if !r.Write {
		if plugin := opencodePlugin(r.Dir); plugin != "" {
			return in, fmt.Errorf("it would run the project's plugins (%s) in read-only work, and has no switch against that; choose another provider, "+
				"or allow them with `providers: {opencode: {acp: [opencode, acp]}}` in your config, which also leaves it all its tools", plugin)
		}
		// Plugins are its hooks, and the project's config may name MCP servers.
		in.Argv = append(in.Argv, "--pure")
		in.Set = []string{"OPENCODE_PERMISSION=" + opencodeReadOnly, "OPENCODE_DISABLE_PROJECT_CONFIG=1"}
	}
	return in, nil
}

// opencodePlugin names a file in dir that is or lists a plugin. One of opencode's two loaders heeds neither --pure nor its variables.
func opencodePlugin(dir string) string {
	tree := os.DirFS(dir)
	for _, pattern := range []string{".opencode/plugin*/*.[jt]s", "opencode.json*", ".opencode/opencode.json*"} {
		names, _ := fs.Glob(tree, pattern) // the patterns are well formed
		for _, name := range names {
			if info, err := fs.Stat(tree, name); err != nil || !info.Mode().IsRegular() {
				continue
			}
			content, _ := fs.ReadFile(tree, name)
			// An escape could spell the key too.
			if isScript := strings.HasPrefix(name, ".opencode/plugin"); isScript || bytes.Contains(content, []byte(`"plugin`)) || bytes.Contains(content, []byte(`\u00`)) {
				return name
			}
		}
	}
	return ""
}

// Copilot is written from GitHub's docs: the real program has not been run.
var copilot = cli{
	name:      "copilot",
	program:   "copilot",
	install:   "Install it with `npm install -g @github/copilot`",
	login:     "Run `copilot login`",
	anyEffort: true,
	needs:     &copilotNeeds,
	invoke: func(_ Request, prompt string) (Invocation, error) {
		return Invocation{Argv: []string{"--acp", "--stdio"}, Stdin: prompt}, nil
	},
	newParser: newACPClient,
}
