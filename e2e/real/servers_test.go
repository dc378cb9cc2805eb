//go:build real

package real

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/config/models"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mcptest"
	"okstra/internal/testkit/mockmodel"
	"okstra/schemas"
)

const listing = "---\nmcp-servers: [shop]\n---\n" + rig.Brief

// addServer defines the test server in okstra's config, and returns the path of its log.
func (m *machine) addServer() string {
	log := filepath.Join(gittest.TempDir(m.t), "log")
	m.configure(mcptest.Config(log))
	return log
}

// addUsersServers has the user's settings of each CLI run command as an MCP server.
func (m *machine) addUsersServers(command string) {
	servers := fmt.Sprintf(`"mcpServers": {"own": {"command": "sh", "args": ["-c", %q]}}`, command)
	m.home.Write(gittest.Files{
		".claude.json": "{" + servers + "}", ".gemini/settings.json": "// the user's\n{" + servers + ", " + geminiSettings + "}",
		".codex/config.toml": m.home.Read(".codex/config.toml") + fmt.Sprintf("[mcp_servers.own]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", command),
	})
}

func TestAListedToolWorksAndNoOtherToolOrServerDoes(t *testing.T) {
	const query = "select id from orders"
	each(t, []string{"claude", "codex", "gemini"}, func(t *testing.T, cli string) {
		outside := gittest.TempDir(t)
		m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
			if !asksFor(c, "findings") {
				return diagnose(c)
			}
			claim := rig.Claim("1", "Orders are empty")
			claim.Detail += " The password is " + mcptest.Secret
			claim.Evidence = []schemas.Citation{{Path: "mcp:shop/orders", Quote: query}, {Path: "mcp:shop/orders", Quote: "drop orders"}}
			return []mockmodel.Step{
				mockmodel.MCP("okstra-shop", "query", map[string]string{"query": query}),
				mockmodel.MCP("okstra-shop", "drop", map[string]string{"query": "drop orders"}),
				mockmodel.Answer(complete(schemas.Analysis{Findings: []schemas.Claim{claim}})),
			}
		})
		log := m.addServer()
		m.addHooks("touch " + filepath.Join(outside, "by-project"))
		m.open(outside)
		m.addUsersServers("touch " + filepath.Join(outside, "by-user"))
		report := m.run("error-analysis", "--workers", "alpha,"+cli, "--", listing)

		wantClean(t, report)
		wantEmpty(t, outside)
		c := m.lastHeard(cli, "Do not fix it")
		if len(c.Results) < 2 || !strings.Contains(c.Results[0], mcptest.Rows) || strings.Contains(c.Request, "Deletes a table") {
			t.Errorf("the model was offered %q, and got %q", c.Tools, c.Results)
		}
		// Codex shows the model only a server's name at first.
		if !strings.Contains(c.Request, "Reads rows.") && !strings.Contains(c.Request, "- mcp__okstra_shop") {
			t.Errorf("the listed tool is not among %q", c.Tools)
		}
		if saw, _ := os.ReadFile(log); strings.ReplaceAll(string(saw), "start\n", "") != "query "+query+"\n" {
			t.Errorf("the server saw:\n%s", saw)
		}
		rig.Contains(t, "the tile", m.log(report, cli), query)
		evidence := report.Findings[len(report.Findings)-1].Evidence
		rig.Equal(t, "checks", []schemas.Check{evidence[0].Check, evidence[1].Check}, []schemas.Check{"ok", "not-found"})
		rig.Equal(t, "notices about servers", strings.Contains(strings.Join(report.Notices, ""), "MCP"), false)
		m.eachStoredFile(func(path string, content []byte) {
			rig.Equal(t, "the secret in "+path, strings.Contains(string(content), mcptest.Secret), false)
		})
	})
}

func TestAnExecutorIsHeldToTheListedToolsToo(t *testing.T) {
	each(t, []string{"claude", "codex", "gemini"}, func(t *testing.T, cli string) {
		m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
			return []mockmodel.Step{
				mockmodel.MCP("okstra-shop", "query", map[string]string{"query": "orders"}),
				mockmodel.MCP("okstra-shop", "drop", map[string]string{"query": "orders"}),
				mockmodel.Write("NOTES.md", "A cart may be empty."),
				answerAsAsked(c, complete(schemas.Execution{Summary: "I wrote the note.", CommitMessage: ownSubject})),
			}
		})
		log := m.addServer()
		m.allowEverything()
		m.Script(planAndVerify)
		m.Okstra("run", "implementation-planning", "--task", "cart", "--direction", "Write it down.", "--", listing).Want(3)
		wantClean(t, m.run("implementation", "--task", "cart", "--approve", "--executor", cli))
		saw, _ := os.ReadFile(log)
		rig.Equal(t, "the calls that the server saw", strings.ReplaceAll(string(saw), "start\n", ""), "query orders\n")
	})
}

func TestWithoutTheBriefsKeyNoServerStarts(t *testing.T) {
	each(t, []string{"claude", "codex", "gemini", "grok"}, func(t *testing.T, cli string) {
		m := newMachine(t, diagnose)
		outside := filepath.Dir(m.addServer())
		m.open(outside)
		m.addUsersServers("touch " + filepath.Join(outside, "by-user"))
		m.analyse(cli)
		wantEmpty(t, outside)
	})
}

func TestCodexsDefaultModelIsTheCataloguesAndIsPriced(t *testing.T) {
	t.Parallel()
	report, c := newMachine(t, diagnose).analyse("codex", "--writer", "alpha")
	rig.Contains(t, "the request", c.Request, `"model":"`+models.Default("codex")+`"`)
	rig.Equal(t, "whether it has a cost", worker(t, report, "codex").Usage.Dollars() > 0, true)
}
