package rig

import (
	"bytes"
	"fmt"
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
	p.SignalLeads(syscall.SIGKILL)
	p.AwaitNoLead()
}

// SignalLeads ends those that are alive now, and waits until they have let go of their locks. One that is dying is no longer listed.
func (p *Project) SignalLeads(signal syscall.Signal) {
	p.t.Helper()
	leads := p.Leads()
	for _, lead := range leads {
		_ = lead.Signal(signal) // it may have just ended
	}
	tmuxtest.Poll(p.t, "the detached leads to die", func() bool { return !slices.ContainsFunc(leads, proc.ID.Alive) })
}

// AwaitNoLead waits until none is alive.
func (p *Project) AwaitNoLead() {
	p.t.Helper()
	p.AwaitLeads(0)
}

// AwaitLeads waits until that many are alive. One look can miss a lead that takes over from another, or count a child that has yet to exec.
func (p *Project) AwaitLeads(count int) {
	p.t.Helper()
	look := func() bool { return len(p.Leads()) == count }
	tmuxtest.Poll(p.t, fmt.Sprint(count, " detached leads"), func() bool {
		first := look()
		return first && look()
	})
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
