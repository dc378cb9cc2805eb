package crash

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/cmuxtest"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

var runArgs = []string{"run", "error-analysis", rig.Brief, "--task", "shop/bug", "--plain"}

// A stall is a run in which alpha has analysed, and beta goes on until it is released.
type stall struct {
	*rig.Project
	t       *testing.T
	release chan struct{}
}

func newStall(t *testing.T) stall {
	s := stall{Project: rig.Shop(t), t: t, release: make(chan struct{})}
	s.Script(func(c *rig.Call) any {
		if c.Worker == "beta" && c.Step == schemas.StepAnalyse {
			select {
			case <-s.release:
			case <-c.Gone:
			}
		}
		return rig.Diagnose(c)
	})
	return s
}

// reached waits for the stall, and returns beta's dispatch.
func (s stall) reached() *rig.Call {
	tmuxtest.Poll(s.t, "alpha's result, and beta's start", func() bool {
		return len(s.Calls()) == 2 && strings.Contains(s.Okstra("show", "--json").Stdout, `"status": "completed"`)
	})
	for _, call := range s.Calls() {
		if call.Worker == "beta" {
			return call
		}
	}
	return nil
}

// lead returns the process that holds the run, as a second process is told.
func (s stall) lead() int {
	_, holder, _ := strings.Cut(s.Okstra("resume").Want(2, "is live, held by okstra process", "okstra watch shop/bug").Stderr, "process ")
	var pid int
	if _, err := fmt.Sscan(holder, &pid); err != nil {
		s.t.Fatal(err)
	}
	return pid
}

func (s stall) becomes(status schemas.Status) {
	tmuxtest.Poll(s.t, "the run to be "+string(status), func() bool { return s.Show().Status == status })
}

func (s stall) wantAnalyses(n int) {
	s.t.Helper()
	if got, report := len(s.Calls(schemas.StepAnalyse)), s.Show(); got != n || report.Status != schemas.Completed || len(report.Findings) != 2 {
		s.t.Errorf("%d analyses and %d findings, %s; want %d and 2, completed", got, len(report.Findings), report.Status, n)
	}
}

func TestResumeAdoptsTmuxWorkers(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newStall(t)
			server := s.Tmux(200, 50)
			server.Start(append([]string{rig.Binary}, runArgs...)...)
			s.reached()
			if err := syscall.Kill(s.lead(), signal); err != nil {
				t.Fatal(err)
			}
			s.becomes(schemas.Interrupted)
			s.Okstra("reclaim").Want(0, "Closed 1 pane") // alpha's; beta is still at work

			resumed := s.Start("resume") // from outside tmux
			s.becomes(schemas.Running)
			close(s.release)
			resumed.Wait().Want(0, "worker=beta status=completed")
			s.wantAnalyses(2)
			if panes := server.Panes(); len(panes) != 1 {
				t.Errorf("%d panes are left, want the console's", len(panes))
			}
		})
	}
}

func TestResumeKeepsWhatACmuxWorkerFinishedMeanwhile(t *testing.T) {
	t.Parallel()
	s, app := newStall(t), cmuxtest.New(t)
	s.Env = append(s.Env, app.Env()...)
	first := s.Start(runArgs...)
	beta := s.reached()
	first.Signal(syscall.SIGKILL)
	first.Wait()
	close(s.release)
	<-beta.Gone

	s.Okstra("resume").Want(0)
	s.wantAnalyses(2)
	if surfaces := app.Surfaces(); len(surfaces) != 1 {
		t.Errorf("%d surfaces are left, want the console's", len(surfaces))
	}
}

func TestResumeAfterAReboot(t *testing.T) {
	t.Parallel()
	s := newStall(t)
	server := s.Tmux(200, 50)
	server.Start(append([]string{rig.Binary}, append(runArgs, "--backend", "tmux-pane")...)...)
	beta := s.reached()
	server.Restart()
	<-beta.Gone
	s.becomes(schemas.Interrupted)
	// The new server gives the ids of the run's panes to the user's, and the snapshot has gone too.
	server.Console.Split("-h")
	server.Console.Split("-v")
	if err := os.RemoveAll(beta.Dir); err != nil {
		t.Fatal(err)
	}

	close(s.release)
	s.Okstra("resume").Want(0)
	s.wantAnalyses(3)
	if panes := server.Panes(); len(panes) != 3 {
		t.Errorf("the user has %d panes left of 3", len(panes))
	}
}

func TestResumeDispatchesOnlyWhatIsMissing(t *testing.T) {
	t.Parallel()
	for signal, status := range map[syscall.Signal]schemas.Status{
		syscall.SIGINT: schemas.Cancelled, syscall.SIGTERM: schemas.Interrupted, syscall.SIGKILL: schemas.Interrupted,
	} {
		t.Run(signal.String(), func(t *testing.T) {
			t.Parallel()
			s := newStall(t)
			first := s.Start(runArgs...)
			beta := s.reached()
			first.Signal(signal)
			if result := first.Wait(); signal != syscall.SIGKILL {
				result.Want(130, "okstra resume shop/bug")
			}
			<-beta.Gone
			s.becomes(status)

			close(s.release)
			s.Okstra("resume", "bug").Want(0)
			s.wantAnalyses(3)
			s.Okstra("resume").Want(0, "nothing to resume")
		})
	}
}

func TestADamagedJournalIsNamedAndLeftAlone(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Okstra(runArgs...).Want(0)
	dir := gittest.At(t, p.RunDir(p.Show()))
	whole := dir.Read("journal.jsonl")
	lines := strings.SplitAfter(whole, "\n")
	for want, journal := range map[string]string{
		"damaged at line 3":      strings.Join(lines[:2], "") + "{rubbish\n" + strings.Join(lines[3:], ""),
		"damaged at line 4":      strings.Join(lines[:3], "") + strings.Join(lines[4:], ""),
		"checksum":               strings.Replace(whole, `"verdict":"AGREE"`, `"verdict":"DISAGREE"`, 1),
		"it has schemaVersion 2": strings.Replace(whole, `"schemaVersion":1`, `"schemaVersion":2`, 1),
	} {
		dir.Write(gittest.Files{"journal.jsonl": journal})
		for _, command := range []string{"resume", "show", "verify"} {
			p.Okstra(command).Want(1, want, filepath.Join("error-analysis", "001", "journal.jsonl"))
		}
		p.Okstra(runArgs...).Want(1, want)
		if dir.Read("journal.jsonl") != journal {
			t.Errorf("the journal was overwritten (%s)", want)
		}
	}
}
