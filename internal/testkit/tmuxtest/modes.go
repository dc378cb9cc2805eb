package tmuxtest

import (
	"os"
	"os/exec"
	"syscall"
)

// Modes describes what a full-screen program must put back: the screen, the cursor, the mouse and the tty's settings.
func (p *Pane) Modes() string {
	p.server.t.Helper()
	tty, err := os.OpenFile(p.Format("#{pane_tty}"), os.O_RDONLY|syscall.O_NOCTTY, 0)
	if err != nil {
		p.server.t.Fatal(err)
	}
	defer tty.Close()
	stty := exec.Command("stty", "-g")
	stty.Stdin = tty
	settings, err := stty.Output()
	if err != nil {
		p.server.t.Fatalf("stty: %v", err)
	}
	return p.Format("alternate=#{alternate_on} cursor=#{cursor_flag} mouse=#{mouse_any_flag} tty=") + string(settings)
}
