package crash

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// signalLauncher signals the launcher of a dispatch of the project's first run.
func signalLauncher(t *testing.T, p *rig.Project, dispatch string, signal syscall.Signal) {
	launcher, err := disk.ReadJSON[proc.ID](filepath.Join(p.Dir, ".okstra/tasks/shop/bug/runs/error-analysis/001/workers", dispatch, "launcher.json"))
	if err == nil {
		err = launcher.Signal(signal)
	}
	if err != nil {
		t.Error(err)
	}
}

func TestAWorkerWhosePaneWasClosedRunsAgain(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	var closed atomic.Bool
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepReport && !closed.Swap(true) {
			signalLauncher(t, p, "report.report-writer.1", syscall.SIGHUP)
			<-c.Gone
		}
		return rig.Diagnose(c)
	})
	p.Okstra(runArgs...).Want(130, "report-writer did not get to finish", "okstra resume shop/bug")
	p.Okstra("resume").Want(0)
	rig.Equal(t, "the verdict", p.Show().Verdict, "cause-found")
	rig.Equal(t, "analyses", len(p.Calls(schemas.StepAnalyse)), 2)
}

func TestALauncherThatDiesBeforeItsCheckInIsNoticed(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	// The copy is swapped for a program that dies at once, as a launcher does that is killed in its first moment.
	// Written from this process, it could be open in a child that another test is forking, and then would not start.
	copied := filepath.Join(p.Home, "okstra")
	if err := exec.CommandContext(t.Context(), "cp", rig.Binary, copied).Run(); err != nil {
		t.Fatal(err)
	}
	p.Script(func(c *rig.Call) any {
		if c.Step == schemas.StepAnalyse {
			if err := errors.Join(os.WriteFile(copied+".new", []byte("#!/bin/sh\nkill -9 $$\n"), 0o700), os.Rename(copied+".new", copied)); err != nil {
				t.Error(err)
			}
		}
		return rig.Diagnose(c)
	})
	p.Program = copied
	p.Okstra(append(slices.Clone(runArgs), "--workers", "alpha")...).Want(130, "ended before it checked in")
	p.Program = rig.Binary
	p.Okstra("resume").Want(3, "complete final-report") // with one worker, the finding is left to the operator
}

func TestANewRunEndsAnOrphanedWorker(t *testing.T) {
	t.Parallel()
	s := newStall(t)
	first := s.Start(runArgs...)
	beta := s.reached()
	// Stopped, the lead cannot end the worker when its launcher goes.
	first.Signal(syscall.SIGSTOP)
	signalLauncher(t, s.Project, "analyse.beta.1", syscall.SIGKILL)
	first.Signal(syscall.SIGKILL)
	first.Wait()

	s.Script(func(c *rig.Call) any {
		tmuxtest.Poll(t, "the orphan to have ended", func() bool {
			select {
			case <-beta.Gone:
				return true
			default:
				return false
			}
		})
		return rig.Diagnose(c)
	})
	s.Okstra(runArgs...).Want(0)
}
