package testoutput

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"okstra/internal/sys/disk"
)

func TestMochaIsGivenOnlyOptionsThatItKnows(t *testing.T) {
	node, err := exec.LookPath("node")
	if err != nil {
		t.Skip("SKIPPED: node is not installed")
	}
	hook, _ := filepath.Abs("hooks/node.cjs")
	hook = disk.Resolved(hook) // as node names its folder
	for marks, want := range map[string]string{"lib/mocha.js": "", "lib/mocha.js lib/cli/cli.js": "--no-bail"} {
		dir, archive := t.TempDir(), "-- bin/mocha --\nconsole.log(process.argv.slice(2).join(' '))\n"
		unpack(t, archive+"-- "+strings.ReplaceAll(marks, " ", " --\n-- ")+" --\n", dir)
		cmd := exec.CommandContext(t.Context(), node, "--require", hook, filepath.Join(dir, "bin/mocha"), "--bail")
		cmd.Env = append(os.Environ(), "OKSTRA_HOOKS="+filepath.Dir(hook))
		if got, err := cmd.Output(); err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("with %s it gets %q, want %q (%v)", marks, got, want, err)
		}
	}
}
