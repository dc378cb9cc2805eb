package rig

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"okstra/internal/sys/proc"
	"okstra/internal/testkit/tmuxtest"
)

// Leads returns the detached leads of the project's operator that are alive.
func (p *Project) Leads() []proc.ID { return p.Running("_lead") }

// Running returns the operator's okstra processes whose first argument is command.
func (p *Project) Running(command string) []proc.ID {
	return slices.DeleteFunc(proc.Carrying("HOME="+p.Home), func(id proc.ID) bool {
		args := id.Args()
		return len(args) < 2 || args[0] != p.Program || args[1] != command
	})
}

// KillLeads kills them, and leaves their workers.
func (p *Project) KillLeads() {
	p.t.Helper()
	for _, lead := range p.Leads() {
		_ = lead.Signal(syscall.SIGKILL) // it may have just ended
	}
	p.AwaitNoLead()
}

// AwaitNoLead waits until none is alive.
func (p *Project) AwaitNoLead() {
	p.t.Helper()
	tmuxtest.Poll(p.t, "the detached leads to exit", func() bool { return len(p.Leads()) == 0 })
}

// endLeads keeps detached leads from outliving the test, and fails it if one met a panic or a race.
func (p *Project) endLeads() {
	log, err := os.ReadFile(filepath.Join(p.Home, ".local", "state", "okstra", "leads.log"))
	if err != nil {
		return
	}
	proc.Sweep("HOME=" + p.Home)
	if bytes.Contains(log, []byte("goroutine ")) {
		p.t.Errorf("a detached lead printed:\n%s", log)
	}
}
