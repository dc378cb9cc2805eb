package config

import (
	"strings"
	"testing"

	"okstra/schemas"

	"github.com/google/go-cmp/cmp"
)

func TestAProjectsMCPServerAndEachChangeToItsToolsWaitForTrust(t *testing.T) {
	const server = "mcp: {Shop: {command: [sh], tools: [query], env: {DB: 'pg://${SHOP_HOST}/$x'}}}"
	t.Setenv("SHOP_HOST", "db")
	root := project(t, "", server)
	before := load(t, root)
	if _, err := before.Server("shop"); err == nil || len(before.Untrusted.Commands) != 3 {
		t.Errorf("before trust: %v, %q", err, before.Untrusted.Commands)
	}
	if err := Trust(root, before.Untrusted.Digest); err != nil {
		t.Fatal(err)
	}
	if got, err := load(t, root).Server("shop"); err != nil || got.Env[0] != "DB=pg://db/$x" {
		t.Errorf("after trust: %+v, %v", got, err)
	}
	if save(t, projectFile(root), strings.Replace(server, "query", "query, drop", 1)); load(t, root).Untrusted == nil {
		t.Error("a further tool needed no trust")
	}
}

func TestAnMCPServerThatCannotWorkGetsAClearError(t *testing.T) {
	for source, want := range map[string]string{
		"{shop: {command: [sh]}}":                                 "has no tools",
		"{shop: {tools: [query]}}":                                "has no command",
		"{shop: }":                                                "expected lines of `key: value`",
		"{shop: {command: [sh], tools: ['*']}}":                   "name each tool in full",
		"{shop_db: {command: [sh], tools: [q]}}":                  "cannot be a server's name",
		"{shop: {command: [sh, '${PASS}'], tools: [q]}}":          "only under env",
		"{shop: {command: [sh], tools: [q], env: {A=B: c}}}":      "not a variable's name",
		"{shop: {command: [sh], tools: [q], env: {A: '${NO_}'}}}": "needs NO_, which is not set",
		"{shop: {command: [/nowhere], tools: [q]}}":               "/nowhere was not found",
		"{shops: {command: [sh], tools: [q]}}":                    `did you mean "shops"?`,
	} {
		c, err := Load(project(t, "mcp: "+source, ""))
		if err == nil {
			_, err = c.Server("shop")
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", source, err, want)
		}
	}
}

func TestTheCatalogueGivesCodexItsPricesAndTheConfigWins(t *testing.T) {
	for _, c := range []struct {
		rule, settings, provider, asked, reported string
		want                                      *float64
	}{
		{"a listed model has its price", "", "codex", "gpt-6-astra", "", new(61.0)},
		{"so has one that Codex's config sets", "", "codex", "", "gpt-6-astra", new(61.0)},
		{"with no model, the default's holds", "", "codex", "", "", new(12.1)},
		{"an unlisted model has none", "", "codex", "", "local", nil},
		{"an alias has none", "", "gemini", "", "", nil},
		{"the config's price of the provider wins", "prices: {codex: {input: 1, output: 1}}", "codex", "gpt-6-astra", "", new(3.0)},
		{"so does its price of the default", "prices: {gpt-6.1-sol: {input: 1, output: 1}}", "codex", "", "", new(3.0)},
		{"a program of the config has none", "providers: {codex: {command: [x]}}", "codex", "", "", nil},
	} {
		got := load(t, project(t, c.settings, "")).DispatchCost(c.provider, c.asked, c.reported, schemas.Usage{Input: 1e6, Cached: 1e6, Output: 1e6})
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Error(c.rule, diff)
		}
	}
}
