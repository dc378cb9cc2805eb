package provider

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"okstra/internal/mcp"
)

// TakesServers reports whether the provider can be given MCP servers, and held to their listed tools.
func (s Spec) TakesServers() bool {
	c, err := lookup(s)
	return err == nil && c.takesServers
}

// serversByName is what most CLIs' settings have under mcpServers.
func (r Request) serversByName() json.RawMessage {
	links := map[string]mcp.Link{}
	for _, link := range r.Servers {
		links[link.Name] = link
	}
	return asJSON(links)
}

func (r Request) serversFile() (string, error) {
	return r.scratchFile("servers.json", fmt.Appendf(nil, `{"mcpServers":%s}`, r.serversByName()))
}

// asJSON is for strings, and lists and maps of them. A string or a list of strings is TOML too.
func asJSON(value any) json.RawMessage {
	data, _ := json.Marshal(value) // such values always encode
	return data
}

// claudeServerFlags goes with --strict-mcp-config.
func claudeServerFlags(r Request) ([]string, error) {
	if len(r.Servers) == 0 {
		return nil, nil
	}
	var allowed []string
	for _, link := range r.Servers {
		for _, tool := range link.Tools {
			allowed = append(allowed, "mcp__"+link.Name+"__"+strings.ReplaceAll(tool, ".", "_"))
		}
	}
	path, err := r.serversFile()
	return []string{"--mcp-config", path, "--allowedTools", strings.Join(allowed, ",")}, err
}

// codexServerFlags switches off every server that Codex's own configs name, and adds the request's.
func codexServerFlags(r Request, flags []string) ([]string, error) {
	var entries, others []string
	if strings.Contains(codexConfig(r.Dir, cmp.Or(r.Project, r.Dir)), "mcp_servers") {
		// Servers can be switched off only by name, and only Codex knows which files count in this folder.
		var err error
		if others, err = codexServers(r, flags); err != nil {
			return nil, fmt.Errorf("cannot switch its MCP servers off (%w); see that `codex mcp list` works", err)
		}
	}
	for _, name := range others {
		entries = append(entries, name+"={enabled=false}")
	}
	for _, link := range r.Servers {
		name := string(asJSON(link.Name))
		if slices.Contains(others, name) {
			return nil, fmt.Errorf("its own config has an MCP server called %s, which it would merge with okstra's; rename one", name)
		}
		// Unless a server is required, Codex does not wait for its tools.
		entries = append(entries, fmt.Sprintf(`%s={command=%s,args=%s,enabled_tools=%s,default_tools_approval_mode="approve",required=true,startup_timeout_sec=60}`,
			name, asJSON(link.Command), asJSON(link.Args), asJSON(link.Tools)))
	}
	if len(entries) == 0 {
		return flags, nil
	}
	return append(flags, "-c", "mcp_servers={"+strings.Join(entries, ",")+"}"), nil
}

// geminiServerFlags keeps any other server from starting. An empty list would allow them all.
func geminiServerFlags(r Request) []string {
	var names []string
	for _, link := range r.Servers {
		names = append(names, link.Name)
	}
	return []string{"--allowed-mcp-server-names", cmp.Or(strings.Join(names, ","), mcp.Prefix)}
}

func geminiServerRules(r Request) (rules string) {
	for _, link := range r.Servers {
		rules += fmt.Sprintf("\n[[rule]]\nmcpName = %s\ntoolName = %s\ndecision = \"allow\"\npriority = 999\n", asJSON(link.Name), asJSON(link.Tools))
	}
	return rules
}

// geminiHome makes a home that is the user's own but for the servers in its settings.
// No flag adds a server, and Gemini reads further settings only from a file that root owns.
func geminiHome(r Request) (string, error) {
	own, home := cmp.Or(r.confined.home, os.Getenv("GEMINI_CLI_HOME"), os.Getenv("HOME")), filepath.Join(r.Scratch, "home")
	const settingsFile = ".gemini/settings.json"
	if err := os.MkdirAll(filepath.Join(home, ".gemini"), 0o700); err != nil {
		return "", err
	}
	for _, pattern := range []string{".gemini/*", ".env", ".agents"} {
		names, _ := fs.Glob(os.DirFS(own), pattern) // the patterns are well formed
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == settingsFile }) {
			if err := os.Symlink(filepath.Join(own, name), filepath.Join(home, name)); err != nil {
				return "", err
			}
		}
	}
	settings := map[string]json.RawMessage{}
	content, err := os.ReadFile(filepath.Join(own, settingsFile))
	if err == nil {
		content, err = hujson.Standardize(content)
	}
	if err == nil {
		err = json.Unmarshal(content, &settings)
	}
	if settings == nil || (err != nil && !errors.Is(err, fs.ErrNotExist)) {
		return "", fmt.Errorf("%s cannot be read as a JSON object, so no MCP server can be added to it; mend it", filepath.Join(own, settingsFile))
	}
	settings["mcpServers"] = r.serversByName()
	return home, os.WriteFile(filepath.Join(home, settingsFile), asJSON(settings), 0o600)
}
