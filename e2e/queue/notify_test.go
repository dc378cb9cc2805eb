package queue

import (
	"path/filepath"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

const tell = `notify: echo "$OKSTRA_EVENT $OKSTRA_TASK $OKSTRA_MESSAGE" >> "$HOME/told"`

func (s *shop) told() string { return disk.Text(filepath.Join(s.Home, "told")) }

func (s *shop) detach(id string) {
	s.t.Helper()
	s.Okstra("run", analysis, id, "--detach").Want(0)
}

func TestTheOperatorsCommandIsToldOnceOfEachNeedAndEnd(t *testing.T) {
	s := newShop(t, tell)
	s.Script(asking("attended"))
	s.Okstra("run", analysis, "attended").Want(0)
	s.detach("a")
	s.AwaitNoLead()
	const asked = "needs-you default/a Where does a happen, 100% #{pid}?\n"
	rig.Equal(t, "what was told", s.told(), asked)

	s.Okstra("answer", "a", "C-001", "1").Want(0)
	s.AwaitNoLead()
	rig.Equal(t, "what was told", s.told(), asked+"ended default/a error-analysis completed. An empty cart divides by zero.\n")
}

func TestNothingIsSentWhileAConsoleIsOpen(t *testing.T) {
	s := newShop(t, tell)
	s.Script(rig.Diagnose)
	d := s.sit(80, 24)
	d.see("No tasks yet.")
	s.detach("a")
	s.AwaitNoLead()
	rig.Equal(t, "what was told", s.told(), "")

	d.Keys("q")
	d.WaitExit()
	s.detach("b")
	s.AwaitNoLead()
	rig.Contains(t, "what was told", s.told(), "ended default/b")
}

func TestACommandThatComesWithTheProjectIsNotRunUntrusted(t *testing.T) {
	s := newShop(t, "")
	s.detach("a")
	s.Write(gittest.Files{".okstra/config.yaml": tell})
	s.let("a")
	s.awaitStatus("a", schemas.Completed)
	s.AwaitNoLead()
	rig.Equal(t, "what was told", s.told(), "")
}

func TestTmuxAndTheDesktopAreTold(t *testing.T) {
	s := newShop(t, "backend: pty")
	s.Script(asking())
	s.program("notify-send", `printf '%s\n' "$@" >> "$HOME/told"`)
	s.Env = append(s.Env, "DISPLAY=:none")
	inner := s.Tmux(160, 24)
	inner.Tmux("set", "-g", "status", "on")
	// A message shows only on a client, so a second server is the terminal of one.
	terminal := s.Tmux(160, 24).Console
	terminal.Start("env", "-u", "TMUX", "tmux", "-S", inner.Console.Format("#{socket_path}"), "attach")
	tmuxtest.Poll(t, "a client", func() bool { return inner.Tmux("list-clients") != "" })

	inner.Console.Start(rig.Binary, "run", analysis, "a", "--detach")
	terminal.WaitFor("default/a needs you: Where does a happen, 100% #{pid}?")
	s.AwaitNoLead()
	rig.Contains(t, "notify-send's arguments", s.told(), "default/a needs you\nWhere does a happen")
}
