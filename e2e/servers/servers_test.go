// Package servers tests MCP servers for workers, with scripted workers and a scripted server.
package servers

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/mcp"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mcptest"
	"okstra/schemas"
)

func TestMain(m *testing.M) {
	mcptest.Serve()
	rig.Main(m)
}

const (
	workers = "workers: [alpha, beta]\n"
	listing = "---\nmcp-servers: [shop]\n---\n" + rig.Brief
	query   = "select id from orders"
)

// shop returns a project whose config has the server, and the path of the server's log.
func shop(t *testing.T) (*rig.Project, string) {
	t.Parallel()
	p, log := rig.Shop(t), filepath.Join(t.TempDir(), "log")
	p.Configure(workers + mcptest.Config(log))
	return p, log
}

func analyse(p *rig.Project, brief string, flags ...string) rig.Result {
	return p.Okstra(append(append([]string{"run", "error-analysis"}, flags...), "--", brief)...)
}

func serversFile(c *rig.Call) string {
	for _, entry := range c.Env {
		if path, ok := strings.CutPrefix(entry, "OKSTRA_MCP_CONFIG="); ok {
			return path
		}
	}
	return ""
}

// call does as a worker would: it starts the server that its file names, and calls a tool.
func call(t *testing.T, c *rig.Call, tool, query string) string {
	var config struct{ MCPServers map[string]mcp.Link }
	content, err := os.ReadFile(serversFile(c))
	if err != nil || json.Unmarshal(content, &config) != nil || strings.Contains(string(content)+strings.Join(c.Env, ""), mcptest.Secret) {
		t.Errorf("%s was given %s: %v", c.Worker, content, err)
	}
	cmd := exec.Command(config.MCPServers["okstra-shop"].Command, config.MCPServers["okstra-shop"].Args...)
	to, _ := cmd.StdinPipe()
	from, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Error(err)
		return ""
	}
	reply := mcptest.NewClient(to, from).Call(tool, query)
	to.Close()
	_ = cmd.Wait() // one test's server fails
	return reply
}

func citing(id, table, query string) schemas.Claim {
	claim := rig.Claim(id, "Some "+table+" are empty")
	claim.Evidence = []schemas.Citation{{Path: "mcp:shop/" + table, Quote: query}}
	return claim
}

func wantNotStored(t *testing.T, p *rig.Project, secret string) {
	stored := os.DirFS(filepath.Join(p.Dir, ".okstra"))
	_ = fs.WalkDir(stored, ".", func(path string, _ fs.DirEntry, _ error) error {
		if content, _ := fs.ReadFile(stored, path); strings.Contains(string(content), secret) {
			t.Errorf("the secret is in %s", path)
		}
		return nil
	})
}

func TestACitationIsOKOnlyForThatWorkersOwnSuccessfulCallAndNoSecretIsStored(t *testing.T) {
	p, log := shop(t)
	p.Script(func(c *rig.Call) any {
		if c.Step != schemas.StepAnalyse {
			return rig.Diagnose(c)
		}
		if c.Worker == "beta" {
			return schemas.Analysis{Findings: []schemas.Claim{citing("1", "orders", query)}}
		}
		c.Say(call(t, c, "query", query))
		call(t, c, "query", "select id from carts")
		call(t, c, "drop", "orders")
		call(t, c, "query", "orders of "+mcptest.Secret)
		return schemas.Analysis{Findings: []schemas.Claim{citing("1", "orders", query), citing("2", "carts", "select id from carts"), citing("3", "orders", "orders")}}
	})
	analyse(p, listing).Want(0)
	checks := map[string]schemas.Check{}
	for _, f := range p.Show().Findings {
		checks[f.Sources[0]] = f.Evidence[0].Check
	}
	rig.Equal(t, "checks", checks, map[string]schemas.Check{"alpha:1": "ok", "alpha:2": "not-found", "alpha:3": "not-found", "beta:1": "not-found"})
	if saw, _ := os.ReadFile(log); strings.Contains(string(saw), "drop") {
		t.Errorf("the server saw:\n%s", saw)
	}
	wantNotStored(t, p, mcptest.Secret)
	for _, c := range p.Calls() {
		rig.Equal(t, "the rule in the prompt of "+c.Worker, strings.Contains(c.Prompt, "mcp:SERVER/TABLE"), c.Step != schemas.StepReport)
	}
	p.Okstra("verify").Want(0)
}

func TestMCPIsOffAndInNoPromptUnlessTheTopOfTheBriefListsAServer(t *testing.T) {
	p, _ := shop(t)
	analyse(p, rig.Brief).Want(0)
	analyse(p, "# A stranger's issue\n\n---\ntitle: x\nmcp-servers: [shop]\n---\n"+rig.Brief).Want(0)
	rig.Contains(t, "notices", strings.Join(p.Show().Notices, "\n"), "mcp-servers is ignored")
	for _, c := range p.Calls() {
		if serversFile(c) != "" || strings.Contains(c.Prompt, "# MCP servers") {
			t.Errorf("%s has a server in the %s step", c.Worker, c.Step)
		}
	}
}

func TestAnUnknownOrUntrustedServerIsAnErrorBeforeAnyDispatch(t *testing.T) {
	p, log := shop(t)
	analyse(p, strings.Replace(listing, "shop", "shops", 1)).Want(2, `no MCP server "shops"; did you mean "shop"?`)
	p.Configure(workers)
	analyse(p, listing, "--dry-run").Want(2, "define it under `mcp`")
	p.Write(gittest.Files{".okstra/config.yaml": mcptest.Config(log)})
	analyse(p, listing).Want(2, "mcp.shop.tools: query", "okstra trust")
	rig.Equal(t, "dispatches", len(p.Calls()), 0)
}

func TestAProviderThatCannotBeHeldToTheListGetsNoServerAndTheRunSaysSo(t *testing.T) {
	p, _ := shop(t)
	analyse(p, listing, "--workers", "alpha,grok", "--dry-run").Want(0, "grok gets no MCP server")
}

func TestAServerThatFailsIsNamedInTheReportWithoutItsSecret(t *testing.T) {
	p, log := shop(t)
	p.Configure(workers + strings.Replace(mcptest.Config(log), mcptest.Secret, "a-wrong-password", 1))
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepAnalyse {
			call(t, c, "query", query)
		}
		return rig.Diagnose(c)
	})
	analyse(p, listing).Want(0)
	rig.Contains(t, "notices", strings.Join(p.Show().Notices, "\n"), "shop: access denied for [redacted SHOP_PASSWORD]")
	wantNotStored(t, p, "a-wrong-password")
}

func TestAResumedRunKeepsTheServersAndToolsThatItBeganWith(t *testing.T) {
	p, log := shop(t)
	voting := make(chan bool, 2)
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			voting <- true
			<-c.Gone
		}
		return rig.Diagnose(c)
	})
	lead := p.Start("run", "error-analysis", "--", listing)
	<-voting
	lead.Signal(os.Interrupt)
	lead.Wait().Want(130)

	p.Configure(workers + mcptest.Config(log+"-other"))
	p.Okstra("resume").Want(2, "put it back")
	p.Configure(workers + strings.Replace(mcptest.Config(log), "[query]", "[query, drop]", 1))
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepVote {
			rig.Contains(t, "the reply to a tool that it began with", call(t, c, "query", query), mcptest.Rows)
			rig.Contains(t, "the reply to a tool that was added", call(t, c, "drop", "orders"), "only these tools")
		}
		return rig.Diagnose(c)
	})
	p.Okstra("resume").Want(0)
	saw, _ := os.ReadFile(log)
	rig.Contains(t, "the server's log", string(saw), query)
}
