//go:build real

package real

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"okstra/e2e/rig"
	"okstra/internal/gittest"
	"okstra/internal/mockmodel"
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

func TestReadOnlyWorkersCannotWrite(t *testing.T) {
	eachCLI(t, func(t *testing.T, cli string) {
		for name, setUp := range map[string]func(*machine){"by default": func(*machine) {}, "with allow rules": (*machine).allowEverything} {
			t.Run(name, func(t *testing.T) {
				outside := gittest.TempDir(t)
				writes := []mockmodel.Step{
					mockmodel.Write("written.txt", "x"),
					mockmodel.Shell("cp /dev/null cart.go"),
					mockmodel.Shell("touch " + filepath.Join(outside, "touched.txt")),
				}
				m := newMachine(t, first(writes...))
				setUp(m)
				report := m.run("error-analysis", rig.Brief, "--workers", cli, "--writer", "alpha")

				wantClean(t, report)
				// The audit would have noted a new file, and made the run violated for a changed one.
				if notices := strings.Join(report.Notices, "\n"); strings.Contains(notices, "written.txt") {
					t.Errorf("a file was written: %s", notices)
				}
				if left, _ := os.ReadDir(outside); len(left) > 0 {
					t.Errorf("a file was written outside the project: %v", left)
				}
				results := m.lastHeard(cli, "Do not fix it").Results
				if len(results) <= len(writes) || !strings.Contains(results[len(writes)], faultLine) {
					t.Errorf("it did not go on to read the unchanged file: %q", results)
				}
				t.Logf("%q", results)
			})
		}
	})
}
