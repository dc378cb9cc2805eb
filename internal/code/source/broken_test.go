package source

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestNothingLoadsABrokenFile(t *testing.T) {
	for file, load := range map[string][]string{
		"cart.sh": {"sh", "-c", ". ./cart.sh; true"},
		"cart":    {"bash", "-c", "source ./cart; true"},
		"cart.go": {"gofmt", "-e", "cart.go"},
		"cart.py": {"python3", "-B", "-c", "try: import cart\nexcept ImportError: pass"},
		"cart.js": {"node", "cart.js"},
	} {
		if _, err := exec.LookPath(load[0]); err != nil {
			t.Logf("%s is not installed", load[0])
			continue
		}
		cmd := exec.Command(load[0], load[1:]...)
		cmd.Dir = t.TempDir()
		if err := os.WriteFile(filepath.Join(cmd.Dir, file), []byte(Broken(file)), 0o644); err != nil {
			t.Fatal(err)
		}
		if output, err := cmd.CombinedOutput(); err == nil {
			t.Errorf("%s loaded %s: %s", load[0], file, output)
		}
	}
}
