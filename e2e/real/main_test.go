//go:build real

// Package real runs okstra with the real agent CLIs, against a scripted model
// server. Start it with `make test-real`, which installs and isolates them.
package real

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/config"
	"okstra/internal/testkit/mcptest"
)

var clis = []string{"claude", "codex", "gemini", "grok", "kimi"}

func TestMain(m *testing.M) {
	mcptest.Serve()
	if err := onlyLoopback(); err != nil {
		fmt.Fprintf(os.Stderr, "refusing to run real agent CLIs: %v; use `make test-real`\n", err)
		os.Exit(1)
	}
	rig.Main(m)
}

func onlyLoopback() error {
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s exists", i.Name)
		}
	}
	return err
}

// need makes sure that each CLI is our own install. Only Kimi may be missing, where Node.js is too old for it.
func need(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		path, err := exec.LookPath(name)
		if err != nil && name == "kimi" {
			t.Skip("kimi is not installed: it needs Node.js 22.19 or later")
		}
		if path != filepath.Join(os.Getenv("AGENTS"), "bin", name) {
			t.Fatalf("%s is %q, which `make test-real` did not install", name, path)
		}
	}
}

// eachCLI runs test once for each real CLI, side by side.
func eachCLI(t *testing.T, test func(t *testing.T, cli string)) { each(t, clis, test) }

func each(t *testing.T, workers []string, test func(t *testing.T, spec string)) {
	t.Parallel()
	for _, cli := range workers {
		t.Run(cli, func(t *testing.T) {
			need(t, programOf(config.ParseWorker(cli).Provider))
			t.Parallel()
			test(t, cli)
		})
	}
}
