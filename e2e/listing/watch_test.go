package listing_test

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/schemas"
)

const mixedLog = `building…
12:00 PROGRESS: phase-1-intake reading task bundle
{"type":"text","text":"so far:\nPROGRESS: phase-4-dispatch worker=claude model=opus\nand more"}
PROGRESS: phase-42-future ` + "\x1b[31mshiny\n"

// startHeldRun starts a run whose report writer waits until release is called.
func startHeldRun(t *testing.T) (p *rig.Project, lead *rig.Process, release func()) {
	t.Helper()
	p, held := rig.Shop(t), make(chan struct{})
	p.Script(func(c *rig.Call) any {
		answer := rig.Diagnose(c)
		if c.Step == schemas.StepReport {
			select {
			case <-held:
			case <-c.Gone:
			}
		}
		return answer
	})
	lead = p.Start("run", "error-analysis", rig.Brief, "--task", "shop/cart")
	lead.WaitFor("phase-6-synthesis")
	return p, lead, func() { close(held) }
}

func TestPlainWatchPrintsTheCheckpointsOfAnyText(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	p.Write(gittest.Files{"ci log.txt": mixedLog})
	want := "PROGRESS: phase-1-intake reading task bundle\nPROGRESS: phase-4-dispatch worker=claude model=opus\nPROGRESS: phase-42-future shiny\n"
	for _, result := range []rig.Result{p.Okstra("watch", "--plain", "ci log.txt"), p.Pipe(mixedLog, "watch", "-")} {
		if got := result.Want(0).Stdout; got != want {
			t.Errorf("printed %q, want %q", got, want)
		}
	}
	p.Okstra("watch", "cart.go").Want(0, "no PROGRESS line in cart.go")
	p.Okstra("watch", "missing").Want(2, "no file, and no task")
}

func TestPlainWatchFollowsARunToItsEnd(t *testing.T) {
	t.Parallel()
	p, lead, release := startHeldRun(t)
	watcher := p.Start("watch", "cart")
	watcher.WaitFor("phase-6-synthesis")
	release()
	want := lead.Wait().Want(0).Checkpoints()
	for name, result := range map[string]rig.Result{"live": watcher.Wait(), "finished": p.Okstra("watch")} {
		if got := result.Want(0, "completed").Checkpoints(); !slices.Equal(got, want) {
			t.Errorf("%s: watched %q, want %q", name, got, want)
		}
	}
}

func TestPlainWatchEndsWhenTheLeadDies(t *testing.T) {
	t.Parallel()
	p, lead, _ := startHeldRun(t)
	watcher := p.Start("watch")
	watcher.WaitFor("phase-6-synthesis")
	lead.Signal(syscall.SIGKILL)
	watcher.Wait().Want(0, "interrupted")
}

func TestWatchingASilentPipeCanBeInterrupted(t *testing.T) {
	t.Parallel()
	p := rig.Shop(t)
	path := filepath.Join(p.Dir, "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	defer appendTo(t, path, mixedLog).Close()
	watcher := p.Start("watch", "pipe")
	watcher.WaitFor("phase-42-future")
	watcher.Signal(os.Interrupt)
	watcher.Wait().Want(130)
}

func appendTo(t *testing.T, path, text string) *os.File {
	t.Helper()
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND, 0)
	if err == nil {
		_, err = file.WriteString(text)
	}
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func TestTheConsoleWatchesALiveRunAndLeavesItRunning(t *testing.T) {
	t.Parallel()
	p, lead, release := startHeldRun(t)
	server := p.Tmux(120, 36)
	pane := server.Start(rig.Binary, "watch", "cart")
	pane.WaitFor("working on the report step")
	pane.Keys("q")
	if code := pane.WaitExit(); code != 0 {
		t.Errorf("exit code %d", code)
	}
	pane = server.Start(rig.Binary, "watch")
	pane.WaitFor("working on the report step")
	release()
	pane.WaitFor("An empty cart divides by zero.")
	lead.Wait().Want(0)
}

func TestTheConsoleWatchesAGrowingFileOrAPipe(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{"file": `"$0" watch ci.log`, "pipe": `"$0" watch - < pipe`} {
		t.Run(name, func(t *testing.T) {
			p := rig.Shop(t)
			p.Write(gittest.Files{"ci.log": ""})
			if err := syscall.Mkfifo(filepath.Join(p.Dir, "pipe"), 0o600); err != nil {
				t.Fatal(err)
			}
			source := appendTo(t, filepath.Join(p.Dir, map[string]string{"file": "ci.log", "pipe": "pipe"}[name]), mixedLog)
			defer source.Close()
			pane := p.Tmux(100, 30).Start("sh", "-c", script, rig.Binary)
			pane.WaitFor("Watching ")
			pane.WaitFor("phase-42-future shiny")
			if _, err := source.WriteString("PROGRESS: phase-6-synthesis dispatching report-writer-worker\n"); err != nil {
				t.Fatal(err)
			}
			pane.WaitFor("● report-writer")
			pane.Keys("q")
			if code := pane.WaitExit(); code != 0 {
				t.Errorf("exit code %d", code)
			}
		})
	}
}
