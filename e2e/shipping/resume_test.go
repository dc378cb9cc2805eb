package shipping

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// underAChangedConfig returns a run that was stopped in its second command, and now asks about the config's new one.
func underAChangedConfig(t *testing.T) *shop {
	s := ownBranch(t)
	s.Allow(s.Home)
	started := filepath.Join(s.Home, "started")
	s.Configure("workers: [alpha, beta]\nqa: {lint: 'true', test: 'test -f " + started + " || { touch " + started + "; sleep 600; }'}")
	process := s.Start("run", finalVerification, "--task", task, "Add part 1", "--base", "main")
	tmuxtest.Poll(t, "the second command to start", func() bool {
		_, err := os.Stat(started)
		return err == nil
	})
	process.Signal(syscall.SIGINT)
	process.Wait()

	s.Configure("workers: [alpha, beta]\nqa: {test: exit 1}")
	s.Okstra("resume", task)
	rig.Equal(t, "the run", s.Show(task).Status, schemas.AwaitingInput)
	return s
}

func TestAResumedRunTakesTheNewCommandsIfTheOperatorWants(t *testing.T) {
	s := underAChangedConfig(t)
	s.Okstra("answer", task, "C-001", "Run them").Want(0)
	s.Okstra("resume", task)
	ran := body[struct{ Checks []string }](t, s.Show(task)).Checks
	rig.Equal(t, "checks", len(ran), 1)
	rig.Contains(t, "the new check", ran[0], "`exit 1` failed")
	s.Okstra("verify", task).Want(0)
}

func TestAResumedRunNeverTakesOneCommandsResultForAnothers(t *testing.T) {
	s := underAChangedConfig(t)
	s.Okstra("answer", task, "C-001", "Do not run them").Want(0)
	s.Okstra("resume", task)
	ran := body[struct{ Checks []string }](t, s.Show(task)).Checks
	rig.Equal(t, "checks", len(ran), 2)
	rig.Contains(t, "the checks that the run began with", strings.Join(ran, "\n"), "`true` passed", "sleep 600; }` passed")
	s.Okstra("verify", task).Want(0)
}
