//go:build real

package real

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/mockmodel"
)

// The model is scripted. What is real is when Claude Code calls the manual's hook, what it makes of each exit code, and what it tells the model.
func TestTheManualsStopHook(t *testing.T) {
	const wish = "Tidy the price"
	for name, c := range map[string]struct {
		// The model writes the first price, and the second once it is sent back.
		first, second, qa string
		sentBack          int
		hookSays          string
	}{
		"what passes ends the turn":               {"05", "", "sh test.sh", 0, "PASS: branch"},
		"what fails is sent back and mended":      {"6", "05", "sh test.sh", 1, "PASS: branch"},
		"what fails again is not sent back":       {"6", "7", "sh test.sh", 1, "FAIL: branch"},
		"what cannot be checked is not sent back": {"6", "", "no-such-runner", 0, "no-such-runner"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, func(heard mockmodel.Conversation) []mockmodel.Step {
				write := mockmodel.Shell("echo " + c.first + " > price")
				switch {
				case !strings.Contains(heard.Prompt, wish) || !heard.Offers("Bash"):
					return []mockmodel.Step{mockmodel.Say("Nothing.")}
				case strings.Contains(heard.Prompt, "FAIL: branch"):
					return []mockmodel.Step{write, mockmodel.Shell("echo " + c.second + " > price"), mockmodel.Say("Mended.")}
				default:
					return []mockmodel.Step{write, mockmodel.Say("Done.")}
				}
			})
			m.configure("qa: {test: " + c.qa + "}\n")
			m.Commit("Add a price and a hook", gittest.Files{
				"price": "5\n", "test.sh": "test $(cat price) -eq 5\n",
				".claude/check.sh": rig.Example(t, "check.md", "stop_hook_active"), ".claude/settings.json": rig.Example(t, "check.md", `"Stop"`),
			})
			bin := gittest.TempDir(t)
			if err := os.Symlink(rig.Binary, filepath.Join(bin, "okstra")); err != nil {
				t.Fatal(err)
			}
			claude := exec.CommandContext(t.Context(), "claude", "-p", wish, "--permission-mode", "acceptEdits", "--allowedTools", "Bash",
				"--output-format", "stream-json", "--verbose", "--include-hook-events")
			claude.Dir, claude.Env = m.Dir, append(slices.Clone(m.Env), "PATH="+bin+":"+os.Getenv("PATH"))
			stream, err := claude.CombinedOutput()
			if err != nil {
				t.Fatalf("%v: %s", err, stream)
			}
			rig.Equal(t, "how often the model was sent back", strings.Count(m.lastHeard("claude", wish).Prompt, "Proof:"), c.sentBack)
			rig.Equal(t, "the price", m.Read("price"), cmp.Or(c.second, c.first)+"\n")
			rig.Contains(t, "what the hook said", string(stream), c.hookSays)
		})
	}
}
