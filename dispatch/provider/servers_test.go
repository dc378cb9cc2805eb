package provider

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/mcp"
	"okstra/internal/testkit/gittest"
)

var shopLink = []mcp.Link{{Name: "okstra-shop", Tools: []string{"query"}, Command: "/okstra", Args: []string{"_mcp", "/order"}}}

func TestWritersHaveNoMCPServerButThoseOfTheRun(t *testing.T) {
	standIns(t, `echo '[{"name":"own"}]'`, "claude", "codex", "gemini", "grok")
	t.Setenv("CODEX_HOME", folderOf(t, gittest.Files{"config.toml": "[mcp_servers.own]\n"}))
	t.Setenv("GEMINI_CLI_HOME", "")
	for name, want := range map[string]struct{ off, on string }{
		"claude": {"--strict-mcp-config", "servers.json --allowedTools mcp__okstra-shop__query"},
		"codex":  {`{"own"={enabled=false}`, `"okstra-shop"={command="/okstra",args=["_mcp","/order"],enabled_tools=["query"]`},
		"gemini": {"--allowed-mcp-server-names okstra-", "--allowed-mcp-server-names okstra-shop"},
		"grok":   {off: "--disallowed-tools search_tool,use_tool"},
	} {
		r := Request{Spec: Spec{Name: name}, Write: true}
		without, _ := invoke(t, r)
		r.Servers = shopLink
		with, err := invoke(t, r)
		off, on := strings.Join(without.Argv, " "), strings.Join(with.Argv, " ")
		if err != nil || !strings.Contains(off, want.off) || !strings.Contains(on, want.off) || !strings.Contains(on, want.on) || r.TakesServers() != (want.on != "") {
			t.Errorf("%s: %v\n%s\n%s", name, err, off, on)
		}
	}
}

func TestGeminisHomeKeepsTheLoginAndSwapsTheServers(t *testing.T) {
	own := folderOf(t, gittest.Files{".gemini/oauth_creds.json": "made up", ".gemini/settings.json": `{"model": {}, /* mine */ "mcpServers": {"own": {}}}`})
	t.Setenv("GEMINI_CLI_HOME", own)
	home, err := geminiHome(Request{Scratch: t.TempDir(), Servers: shopLink})
	login, _ := os.ReadFile(filepath.Join(home, ".gemini/oauth_creds.json"))
	settings, _ := os.ReadFile(filepath.Join(home, ".gemini/settings.json"))
	if want := `{"mcpServers":{"okstra-shop":{"command":"/okstra","args":["_mcp","/order"]}},"model":{}}`; err != nil || string(login) != "made up" || string(settings) != want {
		t.Errorf("%v, the login %q, and the settings %s", err, login, settings)
	}
}

func TestCodexIsTakenToRunTheModelThatItsConfigSets(t *testing.T) {
	for config, want := range map[string]string{
		"model_provider = 'x'\nmodel = \"gpt-6-luna\" # cheap\n": "gpt-6-luna",
		"[profiles.fast]\nmodel = 'gpt-6-luna'\n":                "",
		"profile = 'fast'\nmodel = 'gpt-6-luna'\n":               "profile fast",
	} {
		t.Setenv("CODEX_HOME", folderOf(t, gittest.Files{"config.toml": config}))
		if got := newStream(&codex, Request{}, nil).Status().Model; got != want {
			t.Errorf("%q: got %q, want %q", config, got, want)
		}
	}
}
