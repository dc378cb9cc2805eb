package fix

import (
	"fmt"
	"strings"
	"testing"

	"okstra/e2e/internal/rig"
	"okstra/internal/testkit/gittest"
	"okstra/internal/testkit/tmuxtest"
	"okstra/schemas"
)

// hanging starts a fix in the console, with a suite that reports three tests and then hangs wherever the condition holds.
func (p project) hanging(condition string) (console *tmuxtest.Pane, mend func()) {
	flags := gittest.TempDir(p.t)
	p.Commit("add a suite", gittest.Files{"suite.sh": fmt.Sprintf(
		"echo 1..4; echo ok 1 - a; echo ok 2 - b; echo ok 3 - c\nif [ ! -e %s/mended ] && %s; then sleep 600; fi\necho ok 4 - d\n", flags, condition)})
	p.Allow(flags)
	p.Configure("workers: [alpha, beta]\nmutation: off\nqa: {test: sh suite.sh}")
	console = p.Tmux(80, 24).Console
	console.Start(rig.Binary, "fix", "double.sh does not double", "--task", task, "--backend", "pty", "--action", "skip", "--teardown", "clean")
	return console, func() { gittest.At(p.t, flags).Write(gittest.Files{"mended": ""}) }
}

// stopSuite stops the suite once it hangs, and nothing else runs.
func (p project) stopSuite(console *tmuxtest.Pane) {
	p.t.Log("\n" + console.WaitUntil("the suite to hang", func(screen string) bool {
		return strings.Contains(screen, "3 tests passed · 0:") && strings.Count(screen, "● $") == 1 && strings.Contains(screen, "1 running · 2 done") &&
			!strings.Contains(screen, "passed · 0:00") && !strings.Contains(screen, "passed · 0:01")
	}))
	console.Keys("x")
	console.WaitFor("› $ sh suite.sh")
	console.Keys("Enter")
}

func TestAStoppedCheckCostsNoRoundAndIsRunAgainByARecheck(t *testing.T) {
	p := newProject(t)
	p.script(right, right, nil)
	console, mend := p.hanging("[ -e double_test.sh ]")
	p.stopSuite(console)
	p.t.Log("\n" + console.WaitFor("✓ persist"))
	console.Keys("q")
	rig.Equal(t, "exit code", console.WaitExit(), 1)
	report := p.Show()
	rig.Contains(t, "the verdict", report.Verdict+report.Summary+report.Next.Rationale, "blocked", "you stopped `sh suite.sh`", "okstra recheck "+task)
	rig.Equal(t, "dispatches", len(p.Calls()), 2)

	mend()
	p.Okstra("recheck", task).Want(0)
	rig.Equal(t, "writers", len(p.Calls(schemas.StepExecute)), 2)
}

func TestStoppingOneCandidatesCheckLetsTheOtherPass(t *testing.T) {
	p := newProject(t)
	p.script(right, wordy, nil)
	console, _ := p.hanging("grep -q 'n + n' double.sh")
	p.stopSuite(console)
	console.WaitFor("✓ completed")
	p.wantCode(p.Repo, right)
	rig.Contains(t, "the notices", strings.Join(p.Show().Notices, "\n"), "You stopped `sh suite.sh`")
}
