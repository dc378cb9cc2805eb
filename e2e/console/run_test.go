package console

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

func TestAWholeRun(t *testing.T) {
	t.Parallel()
	for _, backend := range []string{"tmux-pane", "pty"} {
		t.Run(backend, func(t *testing.T) {
			d := sit(t)
			release := d.hold(schemas.StepAnalyse, func(c *rig.Call) any {
				for i := range 60 {
					c.Say(fmt.Sprintf("%s reads line %02d", c.Worker, i))
				}
				return rig.Diagnose(c)
			})
			d.analyse("--backend", backend)
			d.see("● analyse", "2 running", "┏━ ● alpha", "╭─ ● beta", "alpha reads line 59", "beta reads line 59")

			d.press("Right", "┏━ ● beta")
			if zoomed := d.press("Enter", "↑↓ scroll", "beta reads line 59"); strings.Contains(zoomed, "alpha reads") {
				t.Error("the zoom shows another worker")
			}
			d.press("Home", "beta reads line 00", "end follows again")
			d.press("Escape", "enter zoom")

			if d.Keys("f"); backend == "pty" {
				d.see("zoom its tile")
				rig.Equal(t, "panes", len(d.server.Panes()), 1)
			} else {
				tmuxtest.Poll(t, "the focus to move", func() bool { return d.server.Focused().ID != d.ID })
				d.server.Focused().WaitFor("beta reads line 59")
			}

			d.press("n", "Note to beta")
			d.Type("Look at the coupons too.")
			d.press("Tab", "Note to the workers", "Look at the coupons too.")
			d.press("Enter", "Noted for the workers.")
			release()

			d.see(completed, "✓ persist\n Verdict", "An empty cart divides by zero.", "s start implementation-option-selection")
			table := d.press("v", "2 findings", "full-consensus")
			if !regexp.MustCompile(`F-001 .*◆ +✓ .*\n.*F-002 .*✓ +◆`).MatchString(table) {
				t.Error("the table does not show who wrote and who agreed")
			}
			d.press("Enter", "return total / count", "It holds.")
			d.quit(0)

			rig.Equal(t, "backend", d.project.Show().Backend, backend)
			rig.Equal(t, "panes", len(d.server.Panes()), 1)
			for _, c := range d.project.Calls() {
				rig.Equal(t, "the note in a prompt to "+string(c.Step), strings.Contains(c.Prompt, "Look at the coupons too."), c.Step != schemas.StepAnalyse)
			}
		})
	}
}

func TestRetryAndStop(t *testing.T) {
	t.Parallel()
	for _, backend := range []string{"tmux-pane", "pty"} {
		t.Run(backend, func(t *testing.T) {
			d := sit(t)
			var mended atomic.Bool
			d.project.Script(func(c *rig.Call) any {
				switch {
				case c.Worker == "alpha" && !mended.Load():
					c.Say("Not logged in. Run `alpha login` first.")
					return rig.Exit(7)
				case c.Worker == "gamma":
					<-c.Gone
				}
				return rig.Diagnose(c)
			})
			d.analyse("--backend", backend, "--workers", "alpha,beta,gamma")
			d.see("✗ alpha", "Not logged in.", "Press r to try again.", "✓ beta", "● gamma", "1 failed")
			mended.Store(true)
			d.press("r", "✓ alpha")
			d.press("Left", "┏━ ● gamma")
			d.press("x", completed)
			d.press("t", "■ gamma · stopped")
			d.quit(0)
			rig.Equal(t, "analyses", len(d.project.Calls(schemas.StepAnalyse)), 4)
			rig.Equal(t, "the class of alpha's finding", d.project.Show().Findings[0].Class, schemas.FullConsensus)
		})
	}
}

func TestARateLimitCountsDown(t *testing.T) {
	d := sit(t)
	var lifted atomic.Bool
	d.project.Script(func(c *rig.Call) any {
		if c.Worker == "alpha" && !lifted.Load() {
			return rig.Exit(75)
		}
		return rig.Diagnose(c)
	})
	d.analyse()
	countdown := regexp.MustCompile(`retry in \d+:\d\d`)
	first := countdown.FindString(d.see("◷ alpha", "retry in", "rate limit"))
	d.WaitUntil("the countdown to move", func(screen string) bool {
		now := countdown.FindString(screen)
		return now != "" && now < first
	})
	lifted.Store(true)
	d.press("r", completed)
	d.quit(0)
}

func TestTeardown(t *testing.T) {
	d := sitAt(t, 200, 48)
	users := d.Split("-h", "-l", "20")
	d.server.Tmux("select-pane", "-t", users.ID)
	users.Type("half a command")
	before := d.server.World()

	d.analyse("--teardown", "ask")
	d.see("report-writer · 1 pane", "k keep", completed, "An empty cart divides by zero.")
	rig.Equal(t, "the status before the panes are chosen for", d.project.Show().Status, schemas.Completed)
	d.press("c", "s start")
	d.quit(0)
	rig.Equal(t, "layout, focus and options after clean", d.server.World(), before)

	d.analyse("--teardown", "ask")
	d.see("k keep")
	d.press("k", completed, "The panes were kept")
	d.quit(0)
	rig.Equal(t, "panes after keep", len(d.server.Panes()), 3)
	rig.Equal(t, "focus after keep", d.server.Focused().ID, users.ID)
	d.project.Okstra("reclaim").Want(0, "Closed 1 pane")
	rig.Equal(t, "layout, focus and options after reclaim", d.server.World(), before)
	rig.Equal(t, "the user's pane", users.Screen(), "half a command")

	d.analyse("--teardown", "ask")
	d.see("k keep", completed)
	d.press("Escape", "to decide")
	d.quit(0)
	rig.Contains(t, "what is left on the terminal", d.History(), "okstra reclaim "+task)
	rig.Equal(t, "panes with no choice", len(d.server.Panes()), 3)
}

func TestExitCodes(t *testing.T) {
	d := sit(t)
	d.project.Script(func(*rig.Call) any { return rig.Exit(1) })
	d.analyse()
	d.see("✗ blocked", "No worker gave a valid answer")
	d.quit(1)

	d.analyse("--workers", "alpha,nobody")
	d.exits(2)
	d.see(`"nobody"`)

	d.project.Script(asking("Which region?"))
	d.analyse()
	d.see("Which region?", listening)
	d.press("C-s", "awaiting-input")
	d.quit(3)
	rig.Contains(t, "what is left on the terminal", d.History(), "okstra answer "+task+" C-001")
}

func TestTrust(t *testing.T) {
	d := sit(t)
	d.project.Write(gittest.Files{".okstra/config.yaml": "worktree: {setup: echo ready > made}"})
	d.analyse("--repro", "cat made")
	d.see("Trust this project's commands?", "echo ready > made", "y trust")
	d.Keys("Escape")
	d.exits(2)
	rig.Equal(t, "dispatches without trust", len(d.project.Calls()), 0)

	release := d.hold(schemas.StepAnalyse, rig.Diagnose)
	d.analyse("--repro", "cat made")
	d.see("y trust")
	d.press("y", "2 running", working, "✓ lead")
	release()
	d.see(completed)
	d.quit(0)
	rig.Contains(t, "the prompt", d.project.Calls()[0].Prompt, "$ cat made\nready")
}

func TestAWorkersTextStaysText(t *testing.T) {
	d := sitAt(t, 120, 36)
	const hostile = "<script>x</script> a|b \x1b]2;taken\a\x1b[2J\x1b[?1049lend"
	title := d.Format("#{pane_title}")
	release := d.hold(schemas.StepAnalyse, func(c *rig.Call) any {
		if c.Step != schemas.StepAnalyse {
			return rig.Diagnose(c)
		}
		c.Say(hostile)
		return schemas.Analysis{Findings: []schemas.Claim{rig.Claim("1", hostile)}}
	})
	const shown = "<script>x</script> a|b end"
	d.analyse("--backend", "pty")
	d.see(shown, "● analyse")
	release()
	d.see(completed, shown)
	d.press("v", "2 findings", shown)
	d.press("Enter", "finding 1 of 2", shown)
	rig.Equal(t, "the title and the alternate screen", d.Format("#{pane_title} #{alternate_on}"), title+" 1")
	d.quit(0)
}

func TestAFailureIsReadableAmongManyWorkers(t *testing.T) {
	d := sit(t)
	d.hold(schemas.StepAnalyse, rig.Diagnose)
	const remedy = "then-log-in-once"
	config := filepath.Join(d.project.Home, ".config", "okstra", "config.yaml")
	settings, err := os.ReadFile(config)
	if err == nil {
		settings = fmt.Appendf(settings, "  broken: {command: [sh, -c, 'echo The session has expired and cannot be renewed from here, so open the CLI and %s >&2; exit 1']}\n", remedy)
		err = os.WriteFile(config, settings, 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	d.analyse("--backend", "pty", "--workers", "alpha,alpha,alpha,alpha,beta,beta,beta,broken")
	d.see("7 running · 1 failed", remedy)
	d.press("q", "s stop")
	d.Keys("s")
	d.exits(130)
}
