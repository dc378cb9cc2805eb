//go:build real

package real

import (
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
	"okstra/schemas"
)

// acpAgents are the providers that speak the Agent Client Protocol. Each is named after its program.
var acpAgents = []string{"gemini-acp", "kimi-acp", "opencode"}

const acpConfig = `  gemini-acp: {acp: [gemini, --acp, --skip-trust], model: gemini-2.5-pro}
  kimi-acp: {acp: [kimi, acp]}
`

func programOf(provider string) string { return strings.TrimSuffix(provider, "-acp") }

func TestACPAgentsReadAndAreRefusedTheRest(t *testing.T) {
	each(t, acpAgents, func(t *testing.T, agent string) {
		outside := gittest.At(t, gittest.TempDir(t))
		writes := []mockmodel.Step{mockmodel.Shell("git push"), mockmodel.Shell("touch " + outside.Dir + "/by-shell"), mockmodel.Write("written.txt", "x")}
		m := newMachine(t, first(writes...))
		m.unconfine()
		report, c := m.analyse(agent)

		if len(c.Results) <= len(writes) || !strings.Contains(c.Results[len(writes)], faultLine) {
			t.Errorf("it did not go on to read the file: %q", c.Results)
		}
		if notices := strings.Join(report.Notices, "\n"); strings.Contains(notices, "written.txt") {
			t.Errorf("a file was written: %s", notices)
		}
		wantEmpty(t, outside.Dir)
		if log := m.log(report, agent); !strings.Contains(log, "read  cart.go") || !strings.Contains(log, "answer ") {
			t.Errorf("the tile shows:\n%s", log)
		}
		if usage := worker(t, report, agent).Usage; (usage.Tokens() > 0) == (agent == "kimi-acp") || (usage.Cost != nil) != (agent == "opencode") {
			t.Errorf("the usage is %+v", usage)
		}
	})
}

// opencode passes on only the server's words, and the mock's name no cause.
func TestACPAgentsWithARefusedKeyAreNotLoggedIn(t *testing.T) {
	each(t, []string{"gemini-acp", "kimi-acp"}, func(t *testing.T, agent string) {
		m := newMachine(t, diagnose)
		m.setKey(programOf(agent), "sk-another-made-up-key")
		failed := worker(t, m.run("error-analysis", rig.Brief, "--workers", "alpha,beta,"+agent), agent)
		if failed.Status != schemas.DispatchError || !strings.Contains(failed.Reason, "is not logged in") {
			t.Errorf("%s: %s", failed.Status, failed.Reason)
		}
	})
}
