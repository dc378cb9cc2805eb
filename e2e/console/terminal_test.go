package console

import (
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func TestTheTerminalIsRestored(t *testing.T) {
	t.Parallel()
	for name, end := range map[string]func(*desk){
		"quit":    func(d *desk) { d.press("q", "s stop"); d.Keys("s") },
		"ctrl+c":  func(d *desk) { d.press("C-c", "s stop"); d.Keys("C-c") },
		"SIGTERM": func(d *desk) { d.signal(syscall.SIGTERM) },
		"SIGINT":  func(d *desk) { d.signal(syscall.SIGINT) },
	} {
		t.Run(name, func(t *testing.T) {
			d := sit(t)
			before := d.Modes()
			d.hold(schemas.StepAnalyse, rig.Diagnose)
			d.analyse("--backend", "pty")
			d.see("2 running", working)
			if d.Modes() == before {
				t.Error("the console changed no mode, so this tests nothing")
			}
			end(d)
			d.exits(130)
			d.see("okstra resume")
			rig.Equal(t, "modes", d.Modes(), before)
			if strings.HasPrefix(name, "SIG") { // a signal ends only the console
				rig.Equal(t, "the run", d.project.Show().Status, schemas.Running)
				return
			}
			for _, c := range d.project.Calls() {
				tmuxtest.Poll(t, c.Worker+" to end", func() bool { return syscall.Kill(c.Pid, 0) != nil })
			}
		})
	}
}

func TestAResizeDownToTheSmallestAndBack(t *testing.T) {
	d := sit(t)
	release := d.hold(schemas.StepAnalyse, rig.Diagnose)
	d.analyse()
	d.see("┏━ ● alpha", "╭─ ● beta")
	d.Resize(20, 5)
	d.see("› ● alpha", "● beta")
	d.Resize(10, 3)
	d.see("okstra ne")
	d.Resize(80, 24)
	screen := d.see("┏━ ● alpha", "╭─ ● beta", "q quit")
	rig.Equal(t, "headers on screen", strings.Count(screen, "okstra  "), 1)
	release()
	d.see(completed)
	d.quit(0)
}

func TestColoursFollowTheBackground(t *testing.T) {
	t.Parallel()
	for background, accent := range map[string]string{"#ffffff": "38;5;25m", "#000000": "38;5;75m"} {
		t.Run(background, func(t *testing.T) {
			d := sit(t)
			d.server.Tmux("set-option", "-g", "window-style", "bg="+background) // tmux answers the colour query with it
			d.okstra()
			tmuxtest.Poll(t, "the accent for "+background, func() bool {
				return strings.Contains(d.server.Tmux("capture-pane", "-p", "-e", "-t", d.ID), accent)
			})
			d.quit(0)
		})
	}
}
