package dispatch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"okstra/internal/sys/disk"
	"okstra/internal/sys/proc"
	"okstra/panes"
	"okstra/schemas"
)

func TestAPaneStaysOpenUntilReclaimed(t *testing.T) {
	r := newRig(t, answer)
	r.run("")
	r.must(r.Stop(r.job))
	recorded := []panes.Pane{r.pane, {Kind: panes.Pty, ID: r.pane.ID, Name: r.pane.Name, Server: "a dead console"}, {}}
	if open := r.Open(t.Context(), recorded); !slices.Equal(open, recorded[:1]) {
		t.Errorf("open: %+v", open)
	}
	for _, want := range []int{1, 0} {
		if n, err := r.Reclaim(t.Context(), recorded); n != want || err != nil {
			t.Errorf("reclaimed %d (%v), want %d", n, err, want)
		}
	}
	if err := r.Focus(t.Context(), r.pane); !errors.Is(err, panes.ErrNoPane) {
		t.Errorf("focus: %v", err)
	}
}

func TestALaterConsoleAdoptsAJob(t *testing.T) {
	r := newRig(t, "until [ -e go ]; do sleep 0.05; done; "+answer)
	wantProgress := func(want Progress) {
		t.Helper()
		if got := Probe(r.job); got != want {
			t.Errorf("progress %d, want %d", got, want)
		}
	}
	wantProgress(Absent)
	r.start()
	wantProgress(Running)

	later := &rig{T: t, Dispatcher: New(panes.NewPty(), r.owner), job: r.job}
	if later.Start(t.Context(), r.job)[0].Err == nil {
		t.Error("a running job was started twice")
	}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := later.Wait(ended, r.job); !errors.Is(err, context.Canceled) {
		t.Errorf("wait: %v", err)
	}
	r.write("go", "")
	later.wait("")
	wantProgress(Finished)
}

func TestTheOperatorsEnvironmentWinsExceptForThePanes(t *testing.T) {
	m := newMultiplexer(t, "env", "-i", "TMUX_PANE=%7", "ONLY_IN_PANE=1")
	r := newRigOn(t, m, `echo "$TMUX_PANE,$ONLY_IN_PANE,$SHOP_TOKEN"; `+answer)
	r.job.Env = []string{"TMUX_PANE=%0"}
	r.run("")
	r.awaitLine("%7,,[redacted SHOP_TOKEN]")
}

func TestAPaneThatCannotOpenFallsBack(t *testing.T) {
	m := newMultiplexer(t)
	m.refusal = errors.New("no room")
	r := newRigOn(t, m, answer)
	if got := r.start().Fallback; got != "no room" {
		t.Errorf("fallback %q", got)
	}
	r.wait("")

	m.refusal = panes.ErrDenied
	if started := r.Start(t.Context(), r.job)[0]; !errors.Is(started.Err, panes.ErrDenied) || started.Fallback != "" {
		t.Errorf("%+v", started)
	}
	r.wantNothingPrivateLeft()
}

func TestALateLauncherIsRefused(t *testing.T) {
	m := newMultiplexer(t, "sh", "-c", "exec sleep 600")
	r := newRigOn(t, m, "echo run >> runs; "+answer)
	r.paneDeadline = 50 * time.Millisecond
	if got := r.start().Fallback; !strings.Contains(got, "did not check in") || len(list(t.Context(), m)) > 0 {
		t.Errorf("fallback %q, panes %v", got, list(t.Context(), m))
	}
	wantRefused(t, m.specs[0].Argv)
	r.wait("")
	if got := r.read("runs"); got != "run\n" {
		t.Errorf("runs: %q", got)
	}
}

// A full disk does this too.
func TestALauncherThatCannotCheckInIsNotCalledLate(t *testing.T) {
	r := newRig(t, answer)
	r.must(os.MkdirAll(r.job.checkInPath()+"/in the way", 0o755))
	if err := r.Start(t.Context(), r.job)[0].Err; !errors.Is(err, ErrEndedEarly) {
		t.Errorf("got %v", err)
	}
}

func TestProbeRefusesTheLauncherOfADeadConsole(t *testing.T) {
	r := newRig(t, answer)
	r.must(os.MkdirAll(r.job.Home, 0o755))
	ticket, spec, err := r.prepare(r.job)
	r.must(err)
	defer ticket.bell.fifo.Close()
	if info, _ := os.Stat(ticket.path); info.Mode().Perm() != 0o600 || !strings.HasPrefix(ticket.path, disk.StateHome()) {
		t.Errorf("the ticket is %s, with mode %s", ticket.path, info.Mode())
	}
	if got := Probe(r.job); got != Absent {
		t.Errorf("progress %d", got)
	}
	wantRefused(t, spec.Argv)
	r.wantNothingPrivateLeft()
}

func wantRefused(t *testing.T, argv []string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), testDeadline)
	defer cancel()
	if output, _ := exec.CommandContext(ctx, argv[0], argv[1:]...).CombinedOutput(); !strings.Contains(string(output), errTooLate.Error()) {
		t.Errorf("the late launcher said %q", output)
	}
}

func TestOthersProcessesAreLeftAlone(t *testing.T) {
	r := newRig(t, "echo ready; exec sleep 600")
	other := exec.Command("cat")
	other.Env = []string{r.job.marker(r.owner) + "0"}
	stdin, err := other.StdinPipe()
	r.must(err)
	r.must(other.Start())

	r.start()
	r.awaitLine("ready")
	launcher, err := disk.ReadJSON[proc.ID](r.job.checkInPath())
	r.must(err)
	// As if the launcher's pid had gone to a later process.
	r.must(disk.WriteJSON(r.job.checkInPath(), proc.ID{PID: other.Process.Pid, Born: launcher.Born - 1000}))
	r.must(r.Stop(r.job))
	r.Sweep(r.job)
	r.wait(schemas.FailureCrash)

	stdin.Close()
	if err := other.Wait(); err != nil {
		t.Errorf("the other process: %v", err)
	}
}
