package shipping

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/tmuxtest"
)

func TestAResumedRunNeverTakesOneCommandsResultForAnothers(t *testing.T) {
	s := ownBranch(t)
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
	// A run may keep the commands that it began with. If it takes the new one, that has to fail.
	r := s.Show(task)
	if ran := strings.Join(body[struct{ Checks []string }](t, r).Checks, "\n"); strings.Contains(ran, "exit 1") {
		rig.Contains(t, "the checks", ran, "`exit 1` failed")
		rig.Equal(t, "verdict", r.Verdict, "blocked")
	} else {
		rig.Contains(t, "the checks", ran, "`true` passed", "sleep 600; }` passed")
	}
	s.Okstra("verify", task).Want(0)
}
