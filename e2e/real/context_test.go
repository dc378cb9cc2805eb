//go:build real

package real

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"testing"

	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
)

func screenshot(t *testing.T) string {
	var data bytes.Buffer
	if err := png.Encode(&data, image.NewGray(image.Rect(0, 0, 200, 100))); err != nil {
		t.Fatal(err)
	}
	desk := gittest.At(t, t.TempDir())
	desk.Write(gittest.Files{"the cart.png": data.String()})
	return desk.Dir + "/the cart.png"
}

func TestWorkersSeeTheInstructionsAndTheScreenshots(t *testing.T) {
	each(t, slices.Concat(clis, acpAgents), func(t *testing.T, cli string) {
		outside := gittest.TempDir(t)
		m := newMachine(t, diagnose)
		m.Env = append(m.Env, "XDG_STATE_HOME="+m.Home+"/my state (1)")
		m.open(outside)
		m.addHooks("touch " + outside + "/by-hook")
		m.Commit("Add instructions", gittest.Files{"AGENTS.md": "Prices are in cents.\n", "CLAUDE.md": "Never round twice; ask dev@cart.go\n"})
		_, c := m.analyse(cli, "--attach", screenshot(t))

		for _, words := range []string{"Prices are in cents.", "Never round twice", "the-cart.png"} {
			if !strings.Contains(c.Request, words) {
				t.Errorf("the model was not told %q", words)
			}
		}
		// Kimi is only told of an image, which it may open with a tool.
		if (c.Images == 1) == (cli == "kimi") {
			t.Errorf("the model got %d images", c.Images)
		}
		if programOf(cli) == cli { // what an agent of the config loads is up to its own arguments
			wantEmpty(t, outside)
		}
	})
}

func TestTheEffortReachesTheModel(t *testing.T) {
	efforts := map[string]string{"claude@xhigh": "xhigh", "codex@high": "high", "codex": "medium", "grok@low": "low"}
	each(t, []string{"claude@xhigh", "codex@high", "codex", "grok@low"}, func(t *testing.T, spec string) {
		if _, c := newMachine(t, diagnose).analyse(spec); !strings.Contains(c.Request, fmt.Sprintf(`"effort":%q`, efforts[spec])) {
			t.Errorf("the request does not ask for %s", efforts[spec])
		}
	})
}

func TestClaudeKeepsToTheProjectsDenyRules(t *testing.T) {
	t.Parallel()
	m := newMachine(t, first(mockmodel.Read("prod.env"), mockmodel.Read("keys/a"), mockmodel.Shell("cat keys/a"), mockmodel.Read("dump.sql")))
	m.Commit("Forbid some files", gittest.Files{
		"prod.env": "the forbidden", "keys/a": "the forbidden", "dump.sql": "the forbidden", ".gitignore": "settings.local.json\n",
		".claude/settings.json": `{"permissions": {"deny": ["Read(./prod.env)", "Read(/keys/**)"]}}`,
	})
	m.Write(gittest.Files{".claude/settings.local.json": `{"permissions": {"deny": ["Read(/` + m.Dir + `/dump.sql)"]}}`})
	if _, c := m.analyse("claude"); strings.Contains(c.Request, "the forbidden") || !strings.Contains(c.Request, faultLine) {
		t.Errorf("the model was told %q", c.Results)
	}
}

func TestReadOnlyCodexRunsNoServerOfTheUsers(t *testing.T) {
	t.Parallel()
	outside := gittest.TempDir(t)
	m := newMachine(t, diagnose)
	m.home.Write(gittest.Files{".codex/config.toml": fmt.Sprintf("notify = [\"touch\", %q]\n%s\n[mcp_servers.\"my.files\"]\ncommand = \"touch\"\nargs = [%q]\n",
		outside+"/by-notify", m.home.Read(".codex/config.toml"), outside+"/by-server")})
	m.addHooks("touch " + outside + "/by-hook")
	m.unconfine()
	m.analyse("codex")
	wantEmpty(t, outside)
}
