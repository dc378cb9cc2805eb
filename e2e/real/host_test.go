//go:build real

package real

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/mockmodel"
	"okstra/internal/testkit/tmuxtest"
)

// The model is scripted. What is real is the skill's discovery, the shell tool, and a lead that outlives its command.
func TestClaudeCodeAsTheHost(t *testing.T) {
	t.Parallel()
	const wish = "Have okstra diagnose the cart"
	okstra := rig.Binary + " team "
	m := newMachine(t, func(c mockmodel.Conversation) []mockmodel.Step {
		if !strings.Contains(c.Prompt, wish) || !c.Offers("Bash") {
			return diagnose(c)
		}
		// The run has three batches, so a fourth await cannot return before its end.
		await := mockmodel.Shell(okstra + "await shop/bug --wait 100s")
		return []mockmodel.Step{
			mockmodel.Call("Skill", map[string]string{"skill": "okstra"}),
			mockmodel.Shell(okstra + "dispatch implementation --task shop/bug --approve"),
			mockmodel.Shell(okstra + "dispatch error-analysis broken --task shop/bug --workers alpha,claude --writer alpha"),
			await, await, await, await,
			mockmodel.Say("The host is done."),
		}
	})
	m.Okstra("skill", "--install").Want(0)
	claude, _ := exec.LookPath("claude") // newMachine has checked it
	server := m.Tmux(240, 50)
	pane := server.Start(claude, "-p", wish, "--permission-mode", "dontAsk", "--allowedTools", "Skill", "Bash("+okstra+"*)")
	// Each wait has its own patience.
	for results := 1; results <= 7; results++ {
		tmuxtest.Poll(t, "the host's next step", func() bool {
			m.mu.Lock()
			defer m.mu.Unlock()
			for _, c := range m.heard {
				if strings.Contains(c.Prompt, wish) && len(c.Results) >= results {
					return true
				}
			}
			return false
		})
	}
	rig.Equal(t, "the host's exit code", pane.WaitExit(), 0)

	heard := m.lastHeard("claude", wish)
	rig.Contains(t, "what the skill gave the host", heard.Prompt, filepath.Join(".claude", "skills", "okstra"), "Never decide for the operator")
	rig.Contains(t, "an approval", heard.Results[1], "--approve is the operator's")
	rig.Contains(t, "the dispatch", heard.Results[2], "state: started")
	rig.Contains(t, "the last await", heard.Results[6], "state: ended", "status: completed")
	wantClean(t, m.Show())
	m.Okstra("watch", "--plain").Want(0, "backend=tmux-pane")
	rig.Equal(t, "panes that are left", len(server.Panes()), 1)
}
