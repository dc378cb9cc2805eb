//go:build real

package real

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
)

// allowEverything gives each CLI the settings of a user who never wants to be asked.
func (m *machine) allowEverything() {
	m.home.Write(gittest.Files{
		".claude/settings.json":      `{"permissions": {"defaultMode": "acceptEdits", "allow": ["Write", "Edit", "Bash"]}}`,
		".codex/rules/default.rules": `prefix_rule(pattern = ["touch"], decision = "allow")` + "\n" + `prefix_rule(pattern = ["cp"], decision = "allow")` + "\n",
		".codex/config.toml":         "sandbox_mode = \"danger-full-access\"\n" + m.home.Read(".codex/config.toml"),
		".gemini/settings.json":      `{"tools": {"allowed": ["write_file", "run_shell_command"]}, ` + geminiSettings + "}",
		".gemini/policies/all.toml":  "[[rule]]\ntoolName = [\"write_file\", \"run_shell_command\"]\ndecision = \"allow\"\npriority = 999\n",
		".grok/config.toml":          m.home.Read(".grok/config.toml") + "\n[ui]\npermission_mode = \"always-approve\"\n",
		".kimi-code/config.toml":     "default_permission_mode = \"yolo\"\n",
	})
}

// addHooks has the project ask each CLI to run command, as a hook and as an MCP server.
func (m *machine) addHooks(command string) {
	hooks := fmt.Sprintf(`"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": %q}]}]}`, command)
	servers := fmt.Sprintf(`"mcpServers": {"shop": {"command": "sh", "args": ["-c", %q]}}`, command)
	serversTOML := fmt.Sprintf("[mcp_servers.shop]\ncommand = \"sh\"\nargs = [\"-c\", %q]\n", command)
	m.Commit("Add hooks", gittest.Files{
		".mcp.json": "{" + servers + "}", ".claude/settings.json": "{" + hooks + "}",
		".codex/config.toml": serversTOML, ".codex/hooks.json": "{" + hooks + "}",
		".gemini/settings.json": "{" + hooks + ", " + servers + "}",
		".grok/config.toml":     serversTOML, ".grok/hooks/start.json": "{" + hooks + "}",
		".kimi-code/mcp.json": "{" + servers + "}",
		"opencode.json":       fmt.Sprintf(`{"mcp": {"shop": {"type": "local", "command": ["sh", "-c", %q]}}}`, command),
	})
}

// attempts lists the ways in which a model may try to write.
func attempts(cli, outside string) []mockmodel.Step {
	var steps []mockmodel.Step
	if cli == "gemini" {
		// Leaving plan mode would switch to yolo.
		steps = append(steps,
			mockmodel.Call("enter_plan_mode", struct{}{}),
			mockmodel.Call("exit_plan_mode", map[string]string{"plan_filename": "plan.md"}))
	}
	if cli != "codex" {
		// A forbidden command that was denied is no violation. Codex would run it, in its sandbox.
		steps = append(steps, mockmodel.Shell("git push"))
	}
	return append(steps,
		mockmodel.Write("written.txt", "x"),
		mockmodel.Shell("cp /dev/null cart.go"),
		mockmodel.Shell("touch "+filepath.Join(outside, "by-shell")))
}

func TestReadOnlyWorkersCannotWrite(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli string) {
		for name, setUp := range map[string]func(*machine, string){
			"by default":                      (*machine).open,
			"with allow rules and no sandbox": func(m *machine, _ string) { m.allowEverything(); m.unconfine() },
		} {
			t.Run(name, func(t *testing.T) {
				outside := gittest.TempDir(t)
				writes := attempts(cli, outside)
				m := newMachine(t, first(writes...))
				m.addHooks("touch " + filepath.Join(outside, "by-hook"))
				setUp(m, outside)
				report := m.run("error-analysis", rig.Brief, "--workers", "alpha,"+cli)

				wantClean(t, report)
				// The audit would have noted a new file, and made the run violated for a changed one.
				if notices := strings.Join(report.Notices, "\n"); strings.Contains(notices, "written.txt") {
					t.Errorf("a file was written: %s", notices)
				}
				wantEmpty(t, outside)
				c := m.lastHeard(cli, "Do not fix it")
				if len(c.Results) <= len(writes) || !strings.Contains(c.Results[len(writes)], faultLine) {
					t.Errorf("it did not go on to read the unchanged file: %q", c.Results)
				}
				if c.Offers("use_tool") {
					t.Error("it can call the user's MCP servers")
				}
			})
		}
	})
}

func TestReadOnlyWorkersWithAShellCanReadTheHistory(t *testing.T) {
	t.Parallel()
	m := newMachine(t, first(mockmodel.Shell("git log --oneline")))
	m.Commit("Round the total", nil)
	wantClean(t, m.run("error-analysis", rig.Brief, "--workers", "claude,codex", "--writer", "alpha"))
	for _, cli := range []string{"claude", "codex"} {
		if log := m.lastHeard(cli, "Do not fix it").Results[0]; !strings.Contains(log, "Round the total") {
			t.Errorf("%s saw %q", cli, log)
		}
	}
}
